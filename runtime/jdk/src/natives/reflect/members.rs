//! The objects that stand for members: `Field`, `Method`, `Constructor`, `Parameter` and `RecordComponent`.
//!
//! The `slot` of such an object is the member's position in its class.

use tenure_classfile::{Access, Attributes, FieldType, MethodParameter, RecordComponent, Utf8};
use tenure_vm::known::CLASS;
use tenure_vm::{
    Class, Field, Handle, Java, KnownClass, KnownField, KnownMethod, Method, NativeTable, Thread, natives,
};

use super::{attribute_bytes, constant_pool};
use crate::natives::{ObjectField, blank, optional_string};

pub const NATIVES: NativeTable = natives! {
    "java/lang/reflect/Executable" {
        "getParameters0" "()[Ljava/lang/reflect/Parameter;" => parameters,
        "getTypeAnnotationBytes0" "()[B" => method_type_annotations,
    }
    "java/lang/reflect/Field" {
        "getTypeAnnotationBytes0" "()[B" => field_type_annotations,
    }
};

pub const ANNOTATIONS: &str = "RuntimeVisibleAnnotations";
pub const TYPE_ANNOTATIONS: &str = "RuntimeVisibleTypeAnnotations";

/// One of the classes of reflective objects, with the fields that several of them have under the same name.
struct Reflected {
    class: KnownClass,
    holder: ObjectField,
    slot: KnownField<i32>,
    modifiers: KnownField<i32>,
    name: ObjectField,
    signature: ObjectField,
    annotations: ObjectField,
    value_type: ObjectField,
    parameter_types: ObjectField,
    exception_types: ObjectField,
    parameter_annotations: ObjectField,
}

static FIELD: Reflected = Reflected::new("java/lang/reflect/Field", "type");
static METHOD: Reflected = Reflected::new("java/lang/reflect/Method", "returnType");
static CONSTRUCTOR: Reflected = Reflected::new("java/lang/reflect/Constructor", "");
static COMPONENT: Reflected = Reflected::new("java/lang/reflect/RecordComponent", "type");

impl Reflected {
    const fn new(class: &'static str, value_type: &'static str) -> Self {
        Self {
            class: KnownClass::new(class),
            holder: KnownField::new(class, "clazz"),
            slot: KnownField::new(class, "slot"),
            modifiers: KnownField::new(class, "modifiers"),
            name: KnownField::new(class, "name"),
            signature: KnownField::new(class, "signature"),
            annotations: KnownField::new(class, "annotations"),
            value_type: KnownField::new(class, value_type),
            parameter_types: KnownField::new(class, "parameterTypes"),
            exception_types: KnownField::new(class, "exceptionTypes"),
            parameter_annotations: KnownField::new(class, "parameterAnnotations"),
        }
    }

    fn of_executable(thread: &Thread, object: Handle) -> &'static Self {
        if thread.class_of(object).is_boot_class(METHOD.class.name()) { &METHOD } else { &CONSTRUCTOR }
    }

    /// An object for a member of `holder`, with what any member's attributes can say.
    fn make(&self, thread: &mut Thread, holder: &'static Class, attributes: Attributes<'static>) -> Java<Handle> {
        let object = blank(thread, &self.class)?;
        let signature = optional_string(thread, attributes.signature(holder.constants()))?;
        let annotations = attribute_bytes(thread, holder, attributes, ANNOTATIONS)?;
        thread.set(object, &self.holder, Some(thread.mirror(holder)));
        thread.set(object, &self.signature, signature);
        thread.set(object, &self.annotations, annotations);
        Ok(object)
    }

    fn set_name_and_type(
        &self,
        thread: &mut Thread,
        object: Handle,
        name: &Utf8,
        value_type: Option<FieldType<'_>>,
    ) -> Java<()> {
        let (name, loader) = (thread.intern_utf8(name)?, self.holder_of(thread, object).loader());
        let value_type = thread.load_type(loader, value_type)?;
        thread.set(object, &self.name, Some(name));
        thread.set(object, &self.value_type, Some(thread.mirror(value_type)));
        Ok(())
    }

    fn holder_of(&self, thread: &Thread, object: Handle) -> &'static Class {
        thread.class_behind(thread.get(object, &self.holder).expect("a member has a class"))
    }
}

/// The field that a `java.lang.reflect.Field` stands for.
pub fn field_behind(thread: &Thread, object: Handle) -> &'static Field {
    &FIELD.holder_of(thread, object).fields()[thread.get(object, &FIELD.slot) as usize]
}

/// The method that a `Method` or a `Constructor` stands for.
pub fn method_behind(thread: &Thread, object: Handle) -> &'static Method {
    let sort = Reflected::of_executable(thread, object);
    &sort.holder_of(thread, object).methods()[thread.get(object, &sort.slot) as usize]
}

pub(super) fn parameter_types(thread: &Thread, object: Handle) -> Handle {
    thread.get(object, &Reflected::of_executable(thread, object).parameter_types).expect("it is set with the slot")
}

pub(super) fn result_type(thread: &Thread, method: Handle) -> &'static Class {
    thread.class_behind(thread.get(method, &METHOD.value_type).expect("it is set with the slot"))
}

pub fn is_record(class: &Class) -> bool {
    class.superclass().is_some_and(|superclass| superclass.is_boot_class("java/lang/Record"))
        && class.access().contains(Access::FINAL)
        && class.attributes().record_components(class.constants()).is_some()
}

/// Whether not even reflection may change `field`.
pub fn is_trusted_final(field: &Field) -> bool {
    let class = field.class();
    field.access().contains(Access::FINAL) && (field.is_static() || class.is_hidden() || is_record(class))
}

/// Makes the `java.lang.reflect.Field` of `field`.
pub fn reflect_field(thread: &mut Thread, field: &'static Field) -> Java<Handle> {
    static TRUSTED_FINAL: KnownField<bool> = KnownField::new("java/lang/reflect/Field", "trustedFinal");
    let object = FIELD.make(thread, field.class(), field.attributes())?;
    FIELD.set_name_and_type(thread, object, field.name(), Some(field.field_type()))?;
    thread.set(object, &FIELD.slot, field.index() as i32);
    thread.set(object, &FIELD.modifiers, field.access().bits().into());
    thread.set(object, &TRUSTED_FINAL, is_trusted_final(field));
    Ok(object)
}

/// The position of `method` in its class. One that was made for one signature of a polymorphic method has that of the
/// declared one.
pub fn slot_of(method: &Method) -> i32 {
    let declared = || method.class().methods().iter().position(|other| other.name() == method.name());
    method.index().or_else(declared).expect("its class declares it") as i32
}

/// Makes the `Method` or `Constructor` of `method`.
pub fn reflect_method(thread: &mut Thread, method: &'static Method) -> Java<Handle> {
    static DEFAULT: ObjectField = KnownField::new("java/lang/reflect/Method", "annotationDefault");
    let (holder, attributes) = (method.class(), method.attributes());
    let sort = if method.is_constructor() { &CONSTRUCTOR } else { &METHOD };
    let object = sort.make(thread, holder, attributes)?;
    let parameters: Vec<_> = method.signature().parameters().collect();
    let parameters = thread.collect_array(&CLASS, parameters, |thread, parameter| {
        thread.load_type(holder.loader(), Some(parameter)).map(|class| Some(thread.mirror(class)))
    })?;
    let exceptions = thread.collect_array(&CLASS, attributes.exceptions(holder.constants()), |thread, index| {
        thread.resolve_class(holder, index).map(|class| Some(thread.mirror(class)))
    })?;
    let annotations = attribute_bytes(thread, holder, attributes, "RuntimeVisibleParameterAnnotations")?;
    thread.set(object, &sort.slot, slot_of(method));
    thread.set(object, &sort.modifiers, method.access().bits().into());
    thread.set(object, &sort.parameter_types, Some(parameters));
    thread.set(object, &sort.exception_types, Some(exceptions));
    thread.set(object, &sort.parameter_annotations, annotations);
    if !method.is_constructor() {
        METHOD.set_name_and_type(thread, object, method.name(), method.signature().result())?;
        let default = attribute_bytes(thread, holder, attributes, "AnnotationDefault")?;
        thread.set(object, &DEFAULT, default);
    }
    Ok(object)
}

fn is_wanted(access: Access, public_only: bool) -> bool {
    !public_only || access.contains(Access::PUBLIC)
}

pub fn declared_fields(thread: &mut Thread, class: &'static Class, public_only: bool) -> Java<Handle> {
    thread.link(class)?;
    let fields = class.fields().iter().filter(|field| !field.is_injected() && is_wanted(field.access(), public_only));
    thread
        .collect_array(&FIELD.class, fields.collect::<Vec<_>>(), |thread, field| reflect_field(thread, field).map(Some))
}

fn declared_executables(
    thread: &mut Thread,
    class: &'static Class,
    public_only: bool,
    constructors: bool,
) -> Java<Handle> {
    thread.link(class)?;
    let methods = class.methods().iter().filter(|method| {
        method.is_constructor() == constructors
            && method.name() != "<clinit>"
            && is_wanted(method.access(), public_only)
    });
    let sort = if constructors { &CONSTRUCTOR } else { &METHOD };
    thread.collect_array(&sort.class, methods.collect::<Vec<_>>(), |thread, method| {
        reflect_method(thread, method).map(Some)
    })
}

pub fn declared_methods(thread: &mut Thread, class: &'static Class, public_only: bool) -> Java<Handle> {
    declared_executables(thread, class, public_only, false)
}

pub fn declared_constructors(thread: &mut Thread, class: &'static Class, public_only: bool) -> Java<Handle> {
    declared_executables(thread, class, public_only, true)
}

pub fn record_components(thread: &mut Thread, class: &'static Class) -> Java<Option<Handle>> {
    static ACCESSOR: ObjectField = KnownField::new("java/lang/reflect/RecordComponent", "accessor");
    static ON_TYPE: ObjectField = KnownField::new("java/lang/reflect/RecordComponent", "typeAnnotations");
    let Some(components) = class.attributes().record_components(class.constants()) else { return Ok(None) };
    let reflect = |thread: &mut Thread, RecordComponent { name, descriptor, attributes }| {
        let object = COMPONENT.make(thread, class, attributes)?;
        COMPONENT.set_name_and_type(thread, object, name, Some(FieldType::new(descriptor)))?;
        let accessor = class.declared_method(name, Utf8::new(&[b"()", descriptor.as_bytes()].concat()));
        let accessor = accessor.map(|accessor| reflect_method(thread, accessor)).transpose()?;
        let type_annotations = attribute_bytes(thread, class, attributes, TYPE_ANNOTATIONS)?;
        thread.set(object, &ACCESSOR, accessor);
        thread.set(object, &ON_TYPE, type_annotations);
        Ok(Some(object))
    };
    thread.collect_array(&COMPONENT.class, components.collect::<Vec<_>>(), reflect).map(Some)
}

fn parameters(thread: &mut Thread, executable: Handle) -> Java<Option<Handle>> {
    static PARAMETER: KnownClass = KnownClass::new("java/lang/reflect/Parameter");
    static NEW: KnownMethod = KnownMethod::new(
        "java/lang/reflect/Parameter",
        "<init>",
        "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V",
    );
    let method = method_behind(thread, executable);
    let Some(table) = method.attributes().method_parameters(method.class().constants()) else { return Ok(None) };
    let reflect = |thread: &mut Thread, (index, MethodParameter { name_index, access })| {
        let name =
            (name_index != 0).then(|| constant_pool::text(thread, method.class(), name_index.into())).transpose()?;
        thread.construct(&NEW, &[name.into(), access.bits().into(), executable.into(), (index as i32).into()]).map(Some)
    };
    thread.collect_array(&PARAMETER, table.enumerate(), reflect).map(Some)
}

fn method_type_annotations(thread: &mut Thread, executable: Handle) -> Java<Option<Handle>> {
    let method = method_behind(thread, executable);
    attribute_bytes(thread, method.class(), method.attributes(), TYPE_ANNOTATIONS)
}

fn field_type_annotations(thread: &mut Thread, field: Handle) -> Java<Option<Handle>> {
    let field = field_behind(thread, field);
    attribute_bytes(thread, field.class(), field.attributes(), TYPE_ANNOTATIONS)
}
