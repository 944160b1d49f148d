// Command bench times the rows that are named as its arguments, and prints for each the fastest
// time and a checksum of the result.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math"
	"os"
	"reflect"
	"strings"
	"time"
)

const count, leaves, times = 10_000, 13, 1000

type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

type Record struct {
	Id      uint64  `json:"id"`
	Age     uint8   `json:"age"`
	Count   int32   `json:"count"`
	Balance int64   `json:"balance"`
	Flags   uint16  `json:"flags"`
	Visits  uint32  `json:"visits"`
	Score   float64 `json:"score"`
	Ratio   float32 `json:"ratio"`
	Active  bool    `json:"active"`
	Name    string  `json:"name"`
	Email   string  `json:"email"`
	At      Point   `json:"at"`
}

type Profile struct {
	id     uint64
	name   string
	scores []uint32
	labels map[string]string
}

var profiles = func() []Profile {
	all := make([]Profile, 2000)
	for index := range all {
		n, labels := uint32(index), map[string]string{}
		for key := range n%2 + 1 {
			labels[fmt.Sprint("key", key)] = fmt.Sprint("value ", n)
		}
		all[index] = Profile{uint64(n) * 7919, fmt.Sprint("User number ", n), []uint32{n, n % 7, n * 31}, labels}
	}
	return all
}()

type Account struct {
	Number uint32
	Owner  Record
}

func (r *Record) Add(a, b int64) int64 { return r.Balance + a + b }

func record(n uint64) Record {
	mixed := n * 2_654_435_761 % 1_000_003
	return Record{n * 7919, uint8(mixed % 90), int32(mixed%2000) - 1000, int64(mixed)*37 - 5_000_000,
		uint16(mixed), uint32(mixed), (float64(mixed) + 0.5) / 1000, (float32(mixed%997) + 0.5) / 100, mixed%2 == 0,
		fmt.Sprint("User number ", n), fmt.Sprintf("user%d@example.com", n),
		Point{(float64(mixed%360_000) + 0.5) / 2000, (float64(mixed%7919)+0.5)/-7 + 0.125}}
}

func list() []Record {
	records := make([]Record, count)
	for n := range records {
		records[n] = record(uint64(n))
	}
	return records
}

func sum(v reflect.Value) (total uint64) {
	switch v.Kind() {
	case reflect.Int32, reflect.Int64:
		return uint64(v.Int())
	case reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return v.Uint()
	case reflect.Float32, reflect.Float64:
		return math.Float64bits(v.Float())
	case reflect.Bool:
		return one(v.Bool())
	case reflect.String:
		return uint64(v.Len())
	case reflect.Struct:
		for i := range v.NumField() {
			total += sum(v.Field(i))
		}
	case reflect.Slice:
		for i := range v.Len() {
			total += sum(v.Index(i))
		}
	}
	return total
}

func one(truth bool) uint64 {
	if truth {
		return 1
	}
	return 0
}

// Globals, so that the compiler cannot see through them.
var (
	first, records, others = record(1), list(), list()
	value, account         = reflect.ValueOf(&first).Elem(), reflect.ValueOf(&Account{1, record(1)}).Elem()
	scratch                = reflect.ValueOf(&Record{}).Elem()
	index, name, path      = 3, "Balance", "Owner.At.X"
	steps, add             = []int{1, 11, 0}, reflect.ValueOf(&first).MethodByName("Add")
	source, _              = json.Marshal(records)
	text                   bytes.Buffer
)

type row struct {
	count int
	work  func() uint64
}

var rows = map[string]row{
	"read a field by index": {times, func() (total uint64) {
		for range times {
			total += uint64(value.Field(index).Int())
		}
		return
	}},
	"read a field by name": {times, func() (total uint64) {
		for range times {
			total += uint64(value.FieldByName(name).Int())
		}
		return
	}},
	"set a field by index": {times, func() uint64 {
		for range times {
			scratch.Field(index).SetInt(7)
		}
		return times
	}},
	"set a field by name": {times, func() uint64 {
		for range times {
			scratch.FieldByName(name).SetInt(7)
		}
		return times
	}},
	"three-step path, as text": {times, func() (total uint64) {
		for range times {
			v := account
			for step := range strings.SplitSeq(path, ".") {
				v = v.FieldByName(step)
			}
			total += uint64(v.Float())
		}
		return
	}},
	"three-step path, parsed once": {times, func() (total uint64) {
		for range times {
			total += uint64(account.FieldByIndex(steps).Float())
		}
		return
	}},
	"call a two-argument method": {times, func() (total uint64) {
		for range times {
			total += uint64(add.Call([]reflect.Value{reflect.ValueOf(int64(1)), reflect.ValueOf(int64(2))})[0].Int())
		}
		return
	}},
	"visit every leaf, per leaf": {count * leaves, func() uint64 { return sum(reflect.ValueOf(records)) }},
	"deep equality, per leaf":    {count * leaves, func() uint64 { return one(reflect.DeepEqual(records, others)) }},
	"%+v of a record": {count, func() uint64 {
		fmt.Fprintf(&text, "%+v", records)
		return 1
	}},
	"%+v of a profile": {len(profiles), func() uint64 {
		fmt.Fprintf(&text, "%+v", profiles)
		return 1
	}},
	"JSON write, per record": {count, func() uint64 { return one(json.NewEncoder(&text).Encode(records) == nil) }},
	"JSON read, per record": {count, func() (total uint64) {
		var read []Record
		json.Unmarshal(source, &read)
		for _, r := range read {
			total += r.Id + uint64(len(r.Email))
		}
		return
	}},
}

// asRust gives the text the lower-case field names that the Rust record has.
func asRust(text string) string {
	var pairs []string
	for _, t := range []reflect.Type{reflect.TypeFor[Record](), reflect.TypeFor[Point]()} {
		for field := range t.Fields() {
			pairs = append(pairs, field.Name+":", field.Tag.Get("json")+":")
		}
	}
	return strings.NewReplacer(pairs...).Replace(strings.TrimSuffix(text, "\n"))
}

func main() {
	for _, name := range os.Args[1:] {
		r, found := rows[name]
		if !found {
			continue
		}
		best, result := time.Hour, uint64(0)
		for began := time.Now(); time.Since(began) < 700*time.Millisecond; {
			text.Reset()
			start := time.Now()
			result = r.work()
			best = min(best, time.Since(start))
		}
		hash := fnv.New64a()
		hash.Write([]byte(asRust(text.String())))
		fmt.Printf("%s\t%f\t%d\n", name, float64(best)/float64(r.count), hash.Sum64()+result)
	}
}
