//! Class files, the JDK's image, type flow and verification. This crate knows no heap.
//!
//! Start at [`ClassFile::parse`]. It notes where each constant begins and cuts the file into members; everything else
//! is decoded when asked for. Every view is `Copy` and borrows the class's bytes, so a VM can keep them as plain data
//! in an arena. That is why the crate has a reader of its own: the parsers on offer keep the constant pool in a `Vec`
//! of decoded entries, which an arena can neither account for nor map back in.

mod access;
mod attributes;
mod bytecode;
mod class;
mod code;
mod descriptor;
mod flow;
mod format;
mod format_error;
mod image;
mod null_message;
mod pool;
mod reader;
mod utf8;
mod verify;
mod verify_error;

pub use access::Access;
pub use attributes::{Attributes, BootstrapMethod, EnclosingMethod, InnerClass, MethodParameter, RecordComponent};
pub use bytecode::{BinaryOp, Comparands, Condition, Element, Instruction, InvokeKind, Switch, decode, mnemonic};
pub use class::{Checks, ClassFile, Member, Version};
pub use code::{Code, ExceptionHandler, LineNumber, LocalVariable};
pub use descriptor::{
    FieldType, Kind, MethodDescriptor, is_class_name, is_field_descriptor, is_field_name, is_method_descriptor,
    is_method_name,
};
pub use flow::{Block, BlockId, Flow, MAX_FLOW_BLOCKS, MAX_FLOW_CELLS, MAX_FLOW_STEPS};
pub use format_error::{FormatError, FormatErrorKind};
pub use image::{Image, ImageClass, ImageError};
pub use null_message::null_pointer_message;
pub use pool::{Constant, ConstantPool, DynamicRef, HandleKind, MemberKind, MemberRef};
pub use reader::{Row, Table};
pub use utf8::{Utf8, Utf8Buf};
pub use verify::{ClassView, Hierarchy, verify_class};
pub use verify_error::{VerifyError, VerifyFailure};
