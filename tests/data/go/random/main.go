// Command random prints what fmt.Sprintf gives for random formats and arguments, mistakes included,
// one JSON object to a line. Usage: go run ./random SEED COUNT
package main

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type argument struct {
	Type  string `json:"type"`
	Value string `json:"value"`
}

type row struct {
	Format string     `json:"format"`
	Args   []argument `json:"args"`
	Want   string     `json:"want"`
}

var rng *rand.Rand

func oneOf[T any](from ...T) T { return from[rng.IntN(len(from))] }

// A code point that Go's Unicode tables lack may be assigned, and printable, in Rust's newer ones.
func isKnown(r rune) bool {
	return !utf8.ValidRune(r) || unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.P, unicode.S, unicode.Z, unicode.Cc, unicode.Cf, unicode.Co)
}

func character() rune {
	for {
		r := oneOf(rng.Int32N(0x80), rng.Int32N(0x80), rng.Int32N(0x3000), rng.Int32N(0x110000))
		if utf8.ValidRune(r) && isKnown(r) {
			return r
		}
	}
}

func text() string {
	var b strings.Builder
	for range rng.IntN(6) {
		b.WriteRune(character())
	}
	return b.String()
}

func float() float64 {
	few := float64(rng.Uint64() >> rng.IntN(64))
	return oneOf(1.0, -1) * oneOf(math.Float64frombits(rng.Uint64()), math.Ldexp(few, rng.IntN(60)-50),
		float64(rng.IntN(100000))*math.Pow10(rng.IntN(30)-12), math.Ldexp(1, rng.IntN(200)-100), oneOf(0, math.Inf(1), math.NaN(), 0.5, 9.5, 1e21, 1e-4))
}

func operand() (any, argument) {
	n := oneOf(int64(rng.Uint64())>>rng.IntN(64), int64(rng.IntN(24)-8))
	for n > 999 && n <= unicode.MaxRune || n < -999 && n >= -1_000_000 || !isKnown(rune(n&0x3ff)) {
		n = int64(rng.IntN(256))
	}
	number := func(v any, name string) (any, argument) { return v, argument{name, fmt.Sprint(v)} }
	switch rng.IntN(12) {
	case 0:
		return number(n%2 == 0, "bool")
	case 1:
		return number(int8(n), "i8")
	case 2, 3:
		return number(n, "i64")
	case 4:
		return number(uint8(n), "u8")
	case 5:
		return number(uint64(n), "u64")
	case 6:
		f := float32(float())
		return f, argument{"f32", fmt.Sprintf("%08x", math.Float32bits(f))}
	case 7, 8:
		f := float()
		return f, argument{"f64", fmt.Sprintf("%016x", math.Float64bits(f))}
	case 9:
		b := append([]byte(text()), oneOf([]byte{}, []byte{0xff}, []byte{0xe6, 0xb1})...)
		return b, argument{"Vec<u8>", hex.EncodeToString(b)}
	}
	s := text()
	return s, argument{"String", s}
}

func directive() string {
	s := "%"
	for range oneOf(0, 0, 1, 1, 2, 4) {
		s += oneOf("+", "-", "#", " ", "0")
	}
	index := func() string {
		if rng.IntN(14) > 0 {
			return ""
		}
		return oneOf("[1]", "[1]", "[2]", "[3]", "[0]", "[9]", "[x]", "[]", "[", "[1")
	}
	s += index() + oneOf("", "", "", "1", "7", "25", "*")
	s += oneOf("", "", "", ".", "."+index()+oneOf("0", "1", "2", "5", "13", "16", "30", "*")) + index()
	return s + oneOf(strings.Split("v v v v T t b c d o O q x X U e E f F g G s % w z é ! ", " ")...)
}

func main() {
	seed, _ := strconv.ParseUint(os.Args[1], 10, 64)
	count, _ := strconv.Atoi(os.Args[2])
	rng = rand.New(rand.NewPCG(seed, 0))
	out := json.NewEncoder(os.Stdout)
	out.SetEscapeHTML(false)
	for count > 0 {
		r, values := row{Args: []argument{}}, []any{}
		for range oneOf(1, 1, 2, 3) {
			r.Format += oneOf("", "", "|", "é ") + directive()
		}
		for range oneOf(0, 1, 1, 1, 2, 2, 3) {
			value, described := operand()
			values, r.Args = append(values, value), append(r.Args, described)
		}
		r.Want = fmt.Sprintf(r.Format, values...)
		// %T pads and cuts Go's own names, which no mapping can undo; and a Rust String is UTF-8.
		if !strings.Contains(r.Format, "T") && utf8.ValidString(r.Want) {
			out.Encode(r)
			count--
		}
	}
}
