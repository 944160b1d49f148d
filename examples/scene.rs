//! An editor for a file of trait objects. It edits by path, and undoes and redoes by `Patch`.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{self, BufRead, IsTerminal};
use std::process::ExitCode;
use std::{env, fs};

use reflect_core::serde::Codec;
use reflect_core::{Patch, Reflect, Registry, value_of, value_of_mut};
use reflect_fmt::{changes, pretty};

const HELP: &str = "\
show               list the shapes
set PATH VALUE     change a value, as in `set shapes[0].radius 2`
add TYPE JSON      add a shape, as in `add Circle {\"radius\": 1}`
remove INDEX       remove a shape
undo, redo, save";

#[reflect_core::interface]
pub trait Shape {
    fn area(&self) -> f64;
}

#[derive(Reflect)]
#[reflect(implements(Shape))]
pub struct Circle {
    pub radius: f64,
}

impl Shape for Circle {
    fn area(&self) -> f64 {
        std::f64::consts::PI * self.radius * self.radius
    }
}

#[derive(Reflect)]
#[reflect(implements(Shape))]
pub struct Rectangle {
    pub width: f64,
    pub height: f64,
}

impl Shape for Rectangle {
    fn area(&self) -> f64 {
        self.width * self.height
    }
}

#[derive(Reflect)]
struct Scene {
    pub name: String,
    pub shapes: Vec<Box<dyn Shape>>,
    #[reflect(tag(json = ",omitempty"))]
    pub notes: BTreeMap<String, String>,
}

type Outcome<T> = Result<T, Box<dyn Error>>;

struct Editor {
    file: String,
    registry: Registry,
    scene: Scene,
    /// The patches that `undo` and `redo` would apply, last first.
    history: [Vec<Patch>; 2],
}

impl Editor {
    fn open(file: String) -> Outcome<Editor> {
        let mut registry = Registry::new();
        registry.add::<Circle>()?.add::<Rectangle>()?;
        let bytes = fs::read(&file)?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            return Err("it is not UTF-8".into());
        }
        let mut json = serde_json::Deserializer::from_str(&text);
        let scene = Codec::new().registry(&registry).build(&mut json)?;
        json.end()?;
        Ok(Editor { file, registry, scene, history: Default::default() })
    }

    fn show(&self) -> String {
        let shapes = self.scene.shapes.iter().enumerate();
        let lines = shapes.map(|(index, shape)| {
            format!("\n{index}: {}, area {:.2}", pretty(shape), shape.area())
        });
        format!("{:?}{}", self.scene.name, lines.collect::<String>())
    }

    fn edit(&mut self, command: &str, target: &str, text: &str) -> Outcome<Patch> {
        let before: Scene = value_of(&self.scene).deep_copy()?.take()?;
        let scene = value_of_mut(&mut self.scene);
        match command {
            "set" if !text.is_empty() => scene.parse_at(target, text)?,
            "remove" => {
                let index = target.parse().map_err(|_| "`remove` takes a shape's index")?;
                scene.path("shapes")?.remove(index)?;
            }
            "add" => {
                let fields: serde_json::Value = serde_json::from_str(text)?;
                let shape = Codec::new().build_with(self.registry.builder(target)?, fields)?;
                let mut shapes = scene.path("shapes")?;
                shapes.push_owned(shapes.as_value().builder()?.elem()?.wrap(shape)?)?;
            }
            _ => return Err(format!("the commands are\n{HELP}").into()),
        }
        Ok(Patch::between(&before, &self.scene)?)
    }

    fn run(&mut self, line: &str) -> Outcome<String> {
        let (command, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (target, text) =
            rest.trim().split_once(char::is_whitespace).unwrap_or((rest.trim(), ""));
        let patch = match line {
            "show" => return Ok(self.show()),
            "save" => {
                let codec = Codec::new().registry(&self.registry);
                fs::write(
                    &self.file,
                    serde_json::to_string_pretty(&codec.serializable(value_of(&self.scene)))?
                        + "\n",
                )?;
                return Ok("saved".into());
            }
            "undo" | "redo" => {
                let from = usize::from(line == "redo");
                let patch =
                    self.history[from].pop().ok_or(format!("there is nothing to {line}"))?;
                patch.apply(value_of_mut(&mut self.scene))?;
                self.history[1 - from].push(patch.inverse());
                patch
            }
            _ => {
                let patch = self.edit(command, target, text.trim())?;
                self.history[0].push(patch.inverse());
                self.history[1].clear();
                patch
            }
        };
        Ok(changes(&patch).to_string())
    }
}

fn session() -> Outcome<()> {
    let file = env::args().nth(1).ok_or("usage: scene FILE.json")?;
    let mut editor =
        Editor::open(file.clone()).map_err(|error| format!("{}: {error}", file.escape_debug()))?;
    println!("{}", editor.show());
    if io::stdin().is_terminal() {
        println!("\n{HELP}");
    }
    for line in io::stdin().lock().lines() {
        match line?.trim_start_matches('\u{feff}').trim() {
            "" => {}
            line => {
                println!("{}", editor.run(line).unwrap_or_else(|error| format!("error: {error}")))
            }
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    let Err(error) = session() else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}
