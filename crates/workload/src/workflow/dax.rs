//! Pegasus DAX: XML whose jobs state their run times.

use std::borrow::Cow;
use std::fmt::Display;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{Draft, Mention, Source, Step};
use crate::ReadError;
use crate::error::{Result, quoted};
use crate::number::plain;

/// An element that is open.
enum Scope<'a> {
    Root,
    Job,
    Child(Mention<'a>),
    Other,
}

pub(super) fn parse(source: Source) -> Result<Draft> {
    let mut reader = Reader::from_str(source.text);
    reader.config_mut().expand_empty_elements = true;
    let mut draft = Draft::default();
    let mut scopes = Vec::new();
    loop {
        let offset = reader.buffer_position() as usize;
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                let element = Element { tag, offset, source };
                scopes.push(element.open(scopes.last(), &mut draft)?);
            }
            Ok(Event::End(_)) => drop(scopes.pop()),
            Ok(Event::Eof) if scopes.is_empty() => return Ok(draft),
            Ok(Event::Eof) => return Err(malformed(source, offset, "it ends inside an element")),
            Ok(_) => {}
            Err(error) => return Err(malformed(source, reader.error_position() as usize, error)),
        }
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
    fn open(&self, outer: Option<&Scope<'a>>, draft: &mut Draft<'a>) -> Result<Scope<'a>> {
        match (outer, self.tag.local_name().into_inner()) {
            (None, "adag") => return Ok(Scope::Root),
            (None, name) => {
                let problem = format!("the outermost element is {}, not `adag`", quoted(name));
                return Err(self.error(problem, "give a Pegasus DAX file"));
            }
            (Some(Scope::Root), "job" | "dag" | "dax") => {
                draft.steps.push(Step {
                    id: self.mention("id")?,
                    seconds: self.number("runtime")?,
                    has_several_cores: self.number("cores")? > Some(1.0),
                    ..Step::default()
                });
                return Ok(Scope::Job);
            }
            (Some(Scope::Root), "child") => return Ok(Scope::Child(self.mention("ref")?)),
            (Some(Scope::Job), "uses") => {
                if let Some(step) = draft.steps.last_mut() {
                    self.add_file(step)?;
                }
            }
            (Some(Scope::Child(child)), "parent") => {
                let dependency = (self.mention("ref")?, child.clone());
                draft.dependencies.push(dependency);
            }
            (_, name @ ("job" | "child" | "parent")) => {
                let fix = "put `job` and `child` directly in `adag`, and `parent` in `child`";
                return Err(self.error(format!("the element `{name}` is out of place"), fix));
            }
            _ => {}
        }
        Ok(Scope::Other)
    }

    fn add_file(&self, step: &mut Step<'a>) -> Result<()> {
        // DAX 3 calls it `name`.
        let file = match self.attribute("name")? {
            Some(name) => name,
            None => self.mention("file")?.name,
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
        Ok(())
    }

    fn attribute(&self, key: &str) -> Result<Option<Cow<'a, str>>> {
        let broken = |cause: &dyn Display| malformed(self.source, self.offset, cause);
        let Some(attribute) = self.tag.try_get_attribute(key).map_err(|e| broken(&e))? else {
            return Ok(None);
        };
        let value = attribute.normalized_value(XmlVersion::Implicit1_0);
        Ok(Some(value.map_err(|e| broken(&e))?.trim().to_owned().into()))
    }

    fn mention(&self, key: &str) -> Result<Mention<'a>> {
        let missing = || {
            let element = quoted(self.tag.local_name().into_inner());
            self.error(format!("the element {element} has no `{key}`"), "add it")
        };
        Ok(Mention { name: self.attribute(key)?.ok_or_else(missing)?, offset: Some(self.offset) })
    }

    fn number(&self, key: &str) -> Result<Option<f64>> {
        let parse = |text: Cow<str>| {
            plain(&text).ok_or_else(|| {
                let problem = format!("`{key}` is {}, which is not a number", quoted(&text));
                self.error(problem, "write one such as 13.5, without commas")
            })
        };
        self.attribute(key)?.map(parse).transpose()
    }

    fn error(&self, problem: String, fix: &str) -> ReadError {
        self.source.error(Some(self.offset), problem, fix)
    }
}
