//! `jdk.internal.reflect.ConstantPool`, through which annotations are parsed. Its opaque object is the class's mirror.

use tenure_classfile::{Constant, MemberKind, MemberRef, Utf8};
use tenure_vm::known::STRING;
use tenure_vm::{
    Class, ClassKind, Exception, Handle, Java, KnownClass, KnownField, NativeTable, Thread, Value, natives,
};

use super::members;
use crate::natives::{ObjectField, blank};

pub const NATIVES: NativeTable = natives! {
    "jdk/internal/reflect/ConstantPool" {
        "getSize0" "(Ljava/lang/Object;)I" => size,
        "getTagAt0" "(Ljava/lang/Object;I)B" => tag,
        "getIntAt0" "(Ljava/lang/Object;I)I" => number::<INTEGER>,
        "getLongAt0" "(Ljava/lang/Object;I)J" => number::<LONG>,
        "getFloatAt0" "(Ljava/lang/Object;I)F" => number::<FLOAT>,
        "getDoubleAt0" "(Ljava/lang/Object;I)D" => number::<DOUBLE>,
        "getUTF8At0" "(Ljava/lang/Object;I)Ljava/lang/String;" => utf8,
        "getStringAt0" "(Ljava/lang/Object;I)Ljava/lang/String;" => string,
        "getClassAt0" "(Ljava/lang/Object;I)Ljava/lang/Class;" => class::<true>,
        "getClassAtIfLoaded0" "(Ljava/lang/Object;I)Ljava/lang/Class;" => class::<false>,
        "getMethodAt0" "(Ljava/lang/Object;I)Ljava/lang/reflect/Member;" => method::<true>,
        "getMethodAtIfLoaded0" "(Ljava/lang/Object;I)Ljava/lang/reflect/Member;" => method::<false>,
        "getFieldAt0" "(Ljava/lang/Object;I)Ljava/lang/reflect/Field;" => field::<true>,
        "getFieldAtIfLoaded0" "(Ljava/lang/Object;I)Ljava/lang/reflect/Field;" => field::<false>,
        "getClassRefIndexAt0" "(Ljava/lang/Object;I)I" => class_index,
        "getMemberRefInfoAt0" "(Ljava/lang/Object;I)[Ljava/lang/String;" => member_texts,
        "getNameAndTypeRefIndexAt0" "(Ljava/lang/Object;I)I" => name_and_type_index,
        "getNameAndTypeRefInfoAt0" "(Ljava/lang/Object;I)[Ljava/lang/String;" => name_and_type_texts,
    }
};

const INTEGER: i8 = 3;
const FLOAT: i8 = 4;
const LONG: i8 = 5;
const DOUBLE: i8 = 6;

/// `Class.getConstantPool`.
pub fn of_class(thread: &mut Thread, mirror: Handle) -> Java<Option<Handle>> {
    static POOL: KnownClass = KnownClass::new("jdk/internal/reflect/ConstantPool");
    static OWNER: ObjectField = KnownField::new("jdk/internal/reflect/ConstantPool", "constantPoolOop");
    if !matches!(thread.class_behind(mirror).kind(), ClassKind::Instance | ClassKind::Interface) {
        return Ok(None);
    }
    let pool = blank(thread, &POOL)?;
    thread.set(pool, &OWNER, Some(mirror));
    Ok(Some(pool))
}

fn entry(thread: &mut Thread, owner: &Class, index: i32) -> Java<Option<Constant<'static>>> {
    match u16::try_from(index) {
        Ok(index @ 1..) if usize::from(index) < owner.constants().len() => Ok(owner.constants().get(index)),
        _ => Err(thread.throw(Exception::IllegalArgument, "Constant pool index out of bounds")),
    }
}

/// Evaluates to what an arm makes of an entry, and throws if none matches.
macro_rules! pick {
    ($thread:ident, $owner:ident[$index:ident], $($pattern:pat $(if $guard:expr)? => $value:expr),*) => {
        match entry($thread, $owner, $index)? {
            $(Some($pattern) $(if $guard)? => $value,)*
            _ => return Err($thread.throw(Exception::IllegalArgument, "Wrong type at constant pool index")),
        }
    };
}

fn size(_: &mut Thread, _: Handle, owner: &'static Class) -> Java<i32> {
    Ok(owner.constants().len() as i32)
}

fn tag(thread: &mut Thread, _: Handle, owner: &'static Class, index: i32) -> Java<i8> {
    Ok(entry(thread, owner, index)?.map_or(0, |constant| match constant {
        Constant::Utf8(_) => 1,
        Constant::Integer(_) => INTEGER,
        Constant::Float(_) => FLOAT,
        Constant::Long(_) => LONG,
        Constant::Double(_) => DOUBLE,
        Constant::Class(_) => 7,
        Constant::String(_) => 8,
        Constant::Member(MemberRef { kind: MemberKind::Field, .. }) => 9,
        Constant::Member(MemberRef { kind: MemberKind::Method, .. }) => 10,
        Constant::Member(MemberRef { kind: MemberKind::InterfaceMethod, .. }) => 11,
        Constant::NameAndType(..) => 12,
        Constant::MethodHandle(..) => 15,
        Constant::MethodType(_) => 16,
        Constant::Dynamic(_) => 17,
        Constant::InvokeDynamic(_) => 18,
    }))
}

fn number<const TAG: i8>(thread: &mut Thread, _: Handle, owner: &'static Class, index: i32) -> Java<Value> {
    Ok(pick!(thread, owner[index],
        Constant::Integer(value) if TAG == INTEGER => value.into(),
        Constant::Float(value) if TAG == FLOAT => value.into(),
        Constant::Long(value) if TAG == LONG => value.into(),
        Constant::Double(value) if TAG == DOUBLE => value.into()
    ))
}

/// The `CONSTANT_Utf8` at `index`, as a string.
pub(super) fn text(thread: &mut Thread, owner: &Class, index: i32) -> Java<Handle> {
    pick!(thread, owner[index], Constant::Utf8(text) => thread.new_string_utf8(text))
}

fn utf8(thread: &mut Thread, _: Handle, owner: &'static Class, index: i32) -> Java<Handle> {
    text(thread, owner, index)
}

fn string(thread: &mut Thread, _: Handle, owner: &'static Class, index: i32) -> Java<Handle> {
    pick!(thread, owner[index], Constant::String(text) => thread.intern_utf8(text))
}

fn class<const LOAD: bool>(
    thread: &mut Thread,
    _: Handle,
    owner: &'static Class,
    index: i32,
) -> Java<Option<&'static Class>> {
    let name = pick!(thread, owner[index], Constant::Class(name) => name);
    if LOAD { thread.resolve_class(owner, index as u16).map(Some) } else { Ok(owner.loader().find(name)) }
}

fn method<const LOAD: bool>(
    thread: &mut Thread,
    this: Handle,
    owner: &'static Class,
    index: i32,
) -> Java<Option<Handle>> {
    let member = pick!(thread, owner[index], Constant::Member(member) if member.kind != MemberKind::Field => member);
    let Some(named) = class::<LOAD>(thread, this, owner, member.class_index.into())? else { return Ok(None) };
    let method = thread.resolve_method_in(None, named, named.is_interface(), member.name, member.descriptor)?;
    members::reflect_method(thread, method).map(Some)
}

fn field<const LOAD: bool>(
    thread: &mut Thread,
    this: Handle,
    owner: &'static Class,
    index: i32,
) -> Java<Option<Handle>> {
    let member = pick!(thread, owner[index], Constant::Member(member) if member.kind == MemberKind::Field => member);
    let Some(named) = class::<LOAD>(thread, this, owner, member.class_index.into())? else { return Ok(None) };
    let field = thread.resolve_field_in(None, named, member.name, member.descriptor)?;
    members::reflect_field(thread, field).map(Some)
}

fn class_index(thread: &mut Thread, _: Handle, owner: &'static Class, index: i32) -> Java<i32> {
    Ok(pick!(thread, owner[index], Constant::Member(member) => member.class_index.into()))
}

fn name_and_type_index(thread: &mut Thread, _: Handle, owner: &'static Class, index: i32) -> Java<i32> {
    let wanted = pick!(thread, owner[index],
        Constant::Member(member) => Constant::NameAndType(member.name, member.descriptor),
        Constant::InvokeDynamic(site) => Constant::NameAndType(site.name, site.descriptor)
    );
    let found = (1..=u16::MAX).find(|&other| owner.constants().get(other) == Some(wanted));
    Ok(found.expect("the entry was decoded from it").into())
}

fn texts(thread: &mut Thread, texts: &[&Utf8]) -> Java<Handle> {
    thread.collect_array(&STRING, texts, |thread, text| thread.new_string_utf8(text).map(Some))
}

fn member_texts(thread: &mut Thread, _: Handle, owner: &'static Class, index: i32) -> Java<Handle> {
    pick!(thread, owner[index], Constant::Member(member) => texts(thread, &[member.class_name, member.name, member.descriptor]))
}

fn name_and_type_texts(thread: &mut Thread, _: Handle, owner: &'static Class, index: i32) -> Java<Handle> {
    pick!(thread, owner[index], Constant::NameAndType(name, descriptor) => texts(thread, &[name, descriptor]))
}
