//! The constraints on attributes (JVMS 4.7). The contents of stack maps are left to the verifier, and those of
//! annotations to reflection.

use foldhash::{HashSet, HashSetExt};

use super::{Checked, Checker, flags};
use crate::attributes::introduced_in;
use crate::format_error::require;
use crate::pool::tag;
use crate::reader::Reader;
use crate::{Access, Attributes, Code, FieldType, FormatError, Member, Utf8};

/// The attributes that may appear once on any declaration, and whose contents loading does not examine.
const ANNOTATIONS: [&[u8]; 4] = [
    b"RuntimeVisibleAnnotations",
    b"RuntimeInvisibleAnnotations",
    b"RuntimeVisibleTypeAnnotations",
    b"RuntimeInvisibleTypeAnnotations",
];

/// What the check of one attribute made of it.
#[derive(PartialEq)]
enum Seen {
    /// It means nothing in this place.
    Ignored,
    /// It was read to its end, and no other may have its name.
    Unique,
    /// It was read to its end.
    Repeatable,
}

type Outcome = Result<Seen, FormatError>;

fn skip(body: &mut Reader<'_>) -> Seen {
    body.rest = &[];
    Seen::Unique
}

impl<'a> Checker<'a> {
    /// Passes each attribute to `check`, and sees to its name, its length and whether it may be repeated.
    fn each(
        &mut self,
        attributes: Attributes<'a>,
        mut check: impl FnMut(&mut Self, &[u8], &mut Reader<'a>) -> Outcome,
    ) -> Checked {
        let mut unique: Vec<&Utf8> = Vec::new();
        for (index, bytes) in attributes.iter() {
            let name = self.text(index, "attribute name")?;
            if self.major < introduced_in(name.as_bytes()) {
                continue;
            }
            let mut body = Reader::new(bytes);
            let seen = check(self, name.as_bytes(), &mut body)?;
            require!(seen == Seen::Ignored || body.rest.is_empty(), "Wrong {name} attribute length {}", bytes.len());
            if seen == Seen::Unique {
                require!(!unique.contains(&name), "Multiple '{name}' attributes");
                unique.push(name);
            }
        }
        Ok(())
    }

    fn text(&self, index: u16, what: &str) -> Result<&'a Utf8, FormatError> {
        let error = || FormatError::in_file(format_args!("Invalid {what} at constant pool index {index}"));
        self.pool.try_utf8(index).ok_or_else(error)
    }

    fn class(&self, index: u16, what: &str) -> Checked {
        require!(self.pool.tag(index) == tag::CLASS, "{what} has bad constant type at constant pool index {index}");
        Ok(())
    }

    fn classes(&self, body: &mut Reader<'_>, what: &str) -> Checked {
        body.table()?.try_for_each(|index| self.class(index, what))
    }

    /// The attributes that classes, fields, methods and record components all may have.
    fn declaration_attribute(&self, name: &[u8], body: &mut Reader<'_>) -> Outcome {
        Ok(match name {
            b"Signature" => self.text(body.u16()?, "Signature attribute").map(|_| Seen::Unique)?,
            b"Synthetic" | b"Deprecated" => Seen::Repeatable,
            _ if ANNOTATIONS.contains(&name) => skip(body),
            _ => Seen::Ignored,
        })
    }

    pub(super) fn field_attributes(&mut self, field: &Member<'a>) -> Checked {
        self.each(field.attributes, |this, name, body| {
            if name != b"ConstantValue" || !field.access.contains(Access::STATIC) {
                return this.declaration_attribute(name, body);
            }
            let found = this.pool.tag(body.u16()?);
            let is_consistent = match FieldType::new(field.descriptor) {
                FieldType::Long => found == tag::LONG,
                FieldType::Float => found == tag::FLOAT,
                FieldType::Double => found == tag::DOUBLE,
                FieldType::Reference(class) => found == tag::STRING && class == "java/lang/String",
                _ => found == tag::INTEGER,
            };
            require!(is_consistent, "Inconsistent constant value type");
            Ok(Seen::Unique)
        })
    }

    pub(super) fn method_attributes(&mut self, method: &Member<'a>, parameter_slots: u16) -> Checked {
        let mut lacks_code = !method.access.intersects(Access::NATIVE | Access::ABSTRACT);
        let may_have_code = lacks_code;
        self.each(method.attributes, |this, name, body| {
            match name {
                b"Code" => {
                    require!(may_have_code, "Code attribute in native or abstract methods");
                    lacks_code = false;
                    this.code(&Code::read(body)?, parameter_slots)?;
                }
                b"Exceptions" => this.classes(body, "Exception name")?,
                b"MethodParameters" => {
                    let count = body.u8()?;
                    body.rows::<[u16; 2]>(count.into())?;
                }
                b"AnnotationDefault"
                | b"RuntimeVisibleParameterAnnotations"
                | b"RuntimeInvisibleParameterAnnotations" => {
                    return Ok(skip(body));
                }
                _ => return this.declaration_attribute(name, body),
            }
            Ok(Seen::Unique)
        })?;
        require!(!lacks_code, "Absent Code attribute in method that is not native or abstract");
        Ok(())
    }

    fn code(&mut self, code: &Code<'a>, parameter_slots: u16) -> Checked {
        let length = code.bytecode.len();
        require!((1..=usize::from(u16::MAX)).contains(&length), "Invalid method Code length {length}");
        require!(parameter_slots <= code.max_locals, "Arguments can't fit into locals");
        let length = length as u16;
        for row in code.handlers {
            require!(row.start < row.end && row.end <= length, "Illegal exception table range");
            require!(row.handler < length, "Illegal exception table handler");
            if row.catch_type != 0 {
                self.class(row.catch_type, "Catch type in exception table")?;
            }
        }
        self.each(code.attributes, |this, name, body| {
            match name {
                b"StackMapTable" => return Ok(skip(body)),
                b"LineNumberTable" => {
                    require!(
                        body.table::<[u16; 2]>()?.all(|[start, _]| start < length),
                        "Invalid pc in LineNumberTable"
                    );
                }
                b"LocalVariableTable" | b"LocalVariableTypeTable" => {
                    body.table()?.try_for_each(|row| this.local_variable(code, Utf8::new(name), row))?;
                }
                _ => return Ok(Seen::Ignored),
            }
            Ok(Seen::Repeatable)
        })
    }

    fn local_variable(&mut self, code: &Code<'_>, table: &Utf8, row: [u16; 5]) -> Checked {
        let [start, length, name, descriptor, slot] = row;
        require!(usize::from(start) < code.bytecode.len(), "Invalid pc {start} in {table}");
        require!(usize::from(start) + usize::from(length) <= code.bytecode.len(), "Invalid length {length} in {table}");
        let (name, descriptor) = (self.text(name, "variable name")?, self.text(descriptor, "variable signature")?);
        let mut slots = 1;
        if table == "LocalVariableTable" {
            self.texts.check_field("Field", name, descriptor)?;
            slots = FieldType::new(descriptor).kind().slots();
        }
        require!(slots <= code.max_locals.saturating_sub(slot), "Invalid index {slot} in {table}");
        Ok(())
    }

    pub(super) fn class_attributes(&mut self) -> Checked {
        let mut in_a_nest = None;
        self.each(self.class.attributes, |this, name, body| {
            match name {
                b"SourceFile" => drop(this.text(body.u16()?, "SourceFile attribute")?),
                b"SourceDebugExtension" => return Ok(skip(body)),
                b"InnerClasses" => this.inner_classes(body)?,
                b"EnclosingMethod" => {
                    this.class(body.u16()?, "Class in EnclosingMethod attribute")?;
                    let method = body.u16()?;
                    let is_valid = method == 0 || this.pool.tag(method) == tag::NAME_AND_TYPE;
                    require!(is_valid, "Invalid or out-of-range method index in EnclosingMethod attribute");
                }
                b"BootstrapMethods" => (0..body.u16()?).try_for_each(|_| this.bootstrap_method(body))?,
                b"NestHost" | b"NestMembers" => {
                    let is_host = name == b"NestMembers";
                    require!(
                        *in_a_nest.get_or_insert(is_host) == is_host,
                        "Conflicting NestHost and NestMembers attributes"
                    );
                    if is_host { this.classes(body, "Nest member")? } else { this.class(body.u16()?, "Nest host")? }
                }
                b"PermittedSubclasses" => {
                    require!(
                        !this.class.access.contains(Access::FINAL),
                        "PermittedSubclasses attribute in final class"
                    );
                    this.classes(body, "Permitted subclass")?;
                }
                b"Record" => (0..body.u16()?).try_for_each(|_| this.record_component(body))?,
                _ => return this.declaration_attribute(name, body),
            }
            Ok(Seen::Unique)
        })
    }

    fn inner_classes(&mut self, body: &mut Reader<'a>) -> Checked {
        let mut seen = HashSet::new();
        for row @ [inner, outer, name, access] in body.table::<[u16; 4]>()? {
            self.class(inner, "Inner class")?;
            if outer != 0 {
                self.class(outer, "Outer class")?;
                require!(
                    !self.pool.class_name(outer).starts_with("["),
                    "Outer class is an array class in InnerClasses attribute"
                );
            }
            if name != 0 {
                self.text(name, "inner class name")?;
            }
            require!(inner != outer, "Class is both outer and inner class");
            flags::check_class(Access::of_class(access, self.major), self.major)?;
            require!(seen.insert(row) || self.major < 49, "Duplicate entry in InnerClasses attribute");
        }
        Ok(())
    }

    fn bootstrap_method(&self, body: &mut Reader<'_>) -> Checked {
        let handle = body.u16()?;
        require!(self.pool.tag(handle) == tag::METHOD_HANDLE, "bootstrap_method_index {handle} has bad constant type");
        for argument in body.table::<u16>()? {
            let is_loadable =
                matches!(self.pool.tag(argument), tag::INTEGER..=tag::STRING | tag::METHOD_HANDLE..=tag::DYNAMIC);
            require!(is_loadable, "argument_index {argument} has bad constant type");
        }
        Ok(())
    }

    fn record_component(&mut self, body: &mut Reader<'a>) -> Checked {
        let name = self.text(body.u16()?, "name in Record attribute")?;
        let descriptor = self.text(body.u16()?, "descriptor in Record attribute")?;
        self.texts.check_field("Field", name, descriptor)?;
        self.each(Attributes::read(body)?, |this, name, body| this.declaration_attribute(name, body))
    }
}
