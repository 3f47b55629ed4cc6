//! Pegasus DAX: XML whose jobs state their run times.

use std::borrow::Cow;
use std::fmt::Display;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use rustc_hash::FxHashMap;

use super::{RawTask, RawWorkflow, Source, TaskName};
use crate::ReadError;
use crate::error::{Result, quoted};
use crate::number::parse_plain;

const WRITE_NUMBER: &str = "write one such as 13.5, without commas";

/// An element that is open.
enum Scope<'a> {
    Root,
    Job,
    /// A file that the latest job writes.
    Output,
    /// The program of this name.
    Executable(Cow<'a, str>),
    Child(TaskName<'a>),
    /// One whose text is a number.
    Number(Quantity),
    Other,
}

#[derive(Clone, Copy)]
enum Quantity {
    RunTime,
    Cores,
    Size,
}

/// What has been read so far.
#[derive(Default)]
struct Dax<'a> {
    raw: RawWorkflow<'a>,
    /// The program of each step, unless the step's own element gives its run time.
    programs: Vec<Option<Cow<'a, str>>>,
    /// The run times that programs have for all their jobs.
    run_times: FxHashMap<Cow<'a, str>, f64>,
}

pub(super) fn parse(source: Source) -> Result<RawWorkflow> {
    let mut reader = Reader::from_str(source.text);
    reader.config_mut().expand_empty_elements = true;
    let mut dax = Dax::default();
    let mut scopes = Vec::new();
    let mut content_start = 0;
    loop {
        let offset = reader.buffer_position() as usize;
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                let element = Element { tag, offset, source };
                scopes.push(element.open(scopes.last(), &mut dax)?);
                content_start = reader.buffer_position() as usize;
            }
            Ok(Event::End(_)) => {
                if let Some(Scope::Number(quantity)) = scopes.pop() {
                    let text = source.text.get(content_start..offset).unwrap_or_default().trim();
                    let number = parse_plain(text).ok_or_else(|| {
                        let problem = format!("{} is not a number", quoted(text));
                        source.error(Some(offset), problem, WRITE_NUMBER)
                    })?;
                    dax.set(quantity, number, scopes.last());
                }
            }
            Ok(Event::Eof) if scopes.is_empty() => return Ok(dax.finish()),
            Ok(Event::Eof) => return Err(malformed(source, offset, "it ends inside an element")),
            Ok(_) => {}
            Err(error) => return Err(malformed(source, reader.error_position() as usize, error)),
        }
    }
}

impl<'a> Dax<'a> {
    fn set(&mut self, quantity: Quantity, number: f64, outer: Option<&Scope<'a>>) {
        if let Some(Scope::Executable(name)) = outer {
            self.run_times.insert(name.clone(), number);
        } else if let Some(step) = self.raw.steps.last_mut() {
            match (quantity, step.writes.last_mut()) {
                (Quantity::RunTime, _) => step.seconds = step.seconds.or(Some(number)),
                (Quantity::Cores, _) => step.has_several_cores |= number > 1.0,
                (Quantity::Size, Some((_, size))) => *size = size.or(Some(number)),
                (Quantity::Size, None) => {}
            }
        }
    }

    fn finish(mut self) -> RawWorkflow<'a> {
        for (step, program) in self.raw.steps.iter_mut().zip(&self.programs) {
            let of_program = || self.run_times.get(program.as_ref()?).copied();
            step.seconds = step.seconds.or_else(of_program);
        }
        // As Pegasus does when it plans a workflow.
        RawWorkflow { files_make_edges: true, ..self.raw }
    }
}

fn malformed(source: Source, offset: usize, cause: impl Display) -> ReadError {
    let fix = "correct it, or copy the file again if it is cut short";
    source.error(Some(offset), format!("the XML is broken: {cause}"), fix)
}

struct Element<'a> {
    tag: BytesStart<'a>,
    offset: usize,
    source: Source<'a>,
}

impl<'a> Element<'a> {
    /// Adds what the element says to the draft.
    fn open(&self, outer: Option<&Scope<'a>>, dax: &mut Dax<'a>) -> Result<Scope<'a>> {
        let raw = &mut dax.raw;
        match (outer, self.tag.local_name().into_inner()) {
            (None, "adag") => return Ok(Scope::Root),
            (None, name) => {
                let problem = format!("the outermost element is {}, not `adag`", quoted(name));
                return Err(self.error(problem, "give a Pegasus DAX file"));
            }
            (Some(Scope::Root), "job" | "dag" | "dax") => {
                let seconds = self.number("runtime")?;
                dax.programs.push(if seconds.is_none() { self.attribute("name")? } else { None });
                raw.steps.push(RawTask {
                    id: self.task_name("id")?,
                    seconds,
                    has_several_cores: self.number("cores")? > Some(1.0),
                    ..RawTask::default()
                });
                return Ok(Scope::Job);
            }
            (Some(Scope::Root), "child") => return Ok(Scope::Child(self.task_name("ref")?)),
            (Some(Scope::Job), "uses") => {
                if let Some(step) = raw.steps.last_mut() {
                    return self.add_file(step);
                }
            }
            (Some(Scope::Root), "executable") => {
                return Ok(self.attribute("name")?.map_or(Scope::Other, Scope::Executable));
            }
            (Some(outer), "profile" | "metadata") => return self.property(outer),
            (Some(Scope::Child(child)), "parent") => {
                let dependency = (self.task_name("ref")?, child.clone());
                raw.dependencies.push(dependency);
            }
            (_, name @ ("job" | "child" | "parent")) => {
                let fix = "put `job` and `child` directly in `adag`, and `parent` in `child`";
                return Err(self.error(format!("the element `{name}` is out of place"), fix));
            }
            _ => {}
        }
        Ok(Scope::Other)
    }

    /// What a `profile` or `metadata` element gives, if it is of use.
    fn property(&self, outer: &Scope<'a>) -> Result<Scope<'a>> {
        let is_ours = self.attribute("namespace")?.is_none_or(|name| name == "pegasus");
        let key = self.attribute("key")?.filter(|_| is_ours);
        Ok(match (outer, key.as_deref()) {
            (Scope::Job | Scope::Executable(_), Some("runtime")) => {
                Scope::Number(Quantity::RunTime)
            }
            (Scope::Job, Some("cores")) => Scope::Number(Quantity::Cores),
            (Scope::Output, Some("size")) => Scope::Number(Quantity::Size),
            _ => Scope::Other,
        })
    }

    fn add_file(&self, step: &mut RawTask<'a>) -> Result<Scope<'a>> {
        // DAX 3 calls it `name`.
        let file = match self.attribute("name")? {
            Some(name) => name,
            None => self.task_name("file")?.name,
        };
        let link = self.attribute("link")?.unwrap_or_default().to_lowercase();
        let (reads, writes) = match link.as_str() {
            "input" => (true, false),
            "output" => (false, true),
            "inout" => (true, true),
            "" | "none" | "checkpoint" => (false, false),
            other => {
                let problem = format!("the link {} is unknown", quoted(other));
                return Err(self.error(problem, "write `input` or `output`"));
            }
        };
        if writes {
            step.writes.push((file.clone(), self.number("size")?));
        }
        if reads {
            step.reads.push(file);
        }
        Ok(if writes { Scope::Output } else { Scope::Other })
    }

    fn attribute(&self, key: &str) -> Result<Option<Cow<'a, str>>> {
        let broken = |cause: &dyn Display| malformed(self.source, self.offset, cause);
        let Some(attribute) = self.tag.try_get_attribute(key).map_err(|e| broken(&e))? else {
            return Ok(None);
        };
        let value = attribute.normalized_value(XmlVersion::Implicit1_0);
        Ok(Some(value.map_err(|e| broken(&e))?.trim().to_owned().into()))
    }

    fn task_name(&self, key: &str) -> Result<TaskName<'a>> {
        let missing = || {
            let element = quoted(self.tag.local_name().into_inner());
            self.error(format!("the element {element} has no `{key}`"), "add it")
        };
        Ok(TaskName { name: self.attribute(key)?.ok_or_else(missing)?, offset: Some(self.offset) })
    }

    fn number(&self, key: &str) -> Result<Option<f64>> {
        let parse = |text: Cow<str>| {
            parse_plain(&text).ok_or_else(|| {
                let problem = format!("`{key}` is {}, which is not a number", quoted(&text));
                self.error(problem, WRITE_NUMBER)
            })
        };
        self.attribute(key)?.map(parse).transpose()
    }

    fn error(&self, problem: String, fix: &str) -> ReadError {
        self.source.error(Some(self.offset), problem, fix)
    }
}
