//! The products of `BigInteger`, in 64-bit limbs. The JDK's magnitudes have 32-bit digits, the highest first.

use std::cell::RefCell;

use crypto_bigint::modular::{BoxedMontyForm, BoxedMontyParams};
use crypto_bigint::{BoxedUint, Limb, Odd, UintRef};
use smallvec::{SmallVec, smallvec};
use tenure_gc::ObjRef;

use crate::Thread;
use crate::intrinsics::elements::{part, part_mut};
use crate::intrinsics::{Intrinsic, Table, intrinsics};
use crate::object::{RawObject, try_allocate_array};

pub(in crate::intrinsics) static INTRINSICS: Table<Intrinsic> = intrinsics! {
    "java/math/BigInteger" {
        "implMultiplyToLen" "([II[II[I)[I" => multiply,
        "implSquareToLen" "([II[II)[I" => |thread: &mut Thread, x: ObjRef, length: i32, product: ObjRef| {
            multiply(thread, x, length, x, length, Some(product))
        },
        "implMontgomeryMultiply" "([I[I[IIJ[I)[I" => multiply_modulo,
        "implMontgomerySquare" "([I[IIJ[I)[I" => |thread: &mut Thread, x: ObjRef, modulus: ObjRef, length: i32, inverse: i64, product: ObjRef| {
            multiply_modulo(thread, x, x, modulus, length, inverse, product)
        },
    }
};

/// A longer multiplication would keep a pause waiting, and the JDK asks for few.
const MOST_DIGIT_PRODUCTS: i64 = 1 << 20;

type Limbs = SmallVec<[Limb; 96]>;

fn limbs(digits: &[u32]) -> impl Iterator<Item = Limb> {
    let (highest, pairs) = digits.as_rchunks();
    let pairs = pairs.iter().rev().map(|&[high, low]| u64::from(high) << 32 | u64::from(low));
    pairs.chain(highest.iter().map(|&digit| digit.into())).map(Limb)
}

fn write_digits(limbs: &[Limb], digits: &mut [u32]) {
    let (highest, pairs) = digits.as_rchunks_mut();
    highest.iter_mut().for_each(|digit| *digit = limbs[pairs.len()].0 as u32);
    pairs.iter_mut().rev().zip(limbs).for_each(|(pair, limb)| *pair = [(limb.0 >> 32) as u32, limb.0 as u32]);
}

/// Up to JDK 21 the method itself makes an array for the product if it is given none that is long enough.
fn multiply(
    thread: &mut Thread,
    x: ObjRef,
    x_length: i32,
    y: ObjRef,
    y_length: i32,
    product: Option<ObjRef>,
) -> Option<ObjRef> {
    (1..=MOST_DIGIT_PRODUCTS).contains(&(i64::from(x_length) * i64::from(y_length))).then_some(())?;
    let (mut left, mut right) = (Limbs::new(), Limbs::new());
    left.extend(limbs(part(x, 0, x_length)?));
    right.extend(limbs(part(y, 0, y_length)?));
    let length = x_length + y_length;
    let product = product.filter(|product| product.array_length() >= length as u32);
    let product = product.or_else(|| try_allocate_array(thread.mutator(), x.class(), length))?;
    let mut result: Limbs = smallvec![Limb::ZERO; left.len() + right.len()];
    UintRef::new(&left).wrapping_mul(UintRef::new(&right), UintRef::new_mut(&mut result));
    write_digits(&result, part_mut(product, 0, length)?);
    Some(product)
}

/// Montgomery's product of two numbers below the modulus. The JDK pads all three to a whole number of limbs.
fn multiply_modulo(
    _: &mut Thread,
    x: ObjRef,
    y: ObjRef,
    modulus: ObjRef,
    length: i32,
    _inverse: i64,
    product: ObjRef,
) -> Option<ObjRef> {
    thread_local! {
        /// One exponentiation multiplies by the same modulus hundreds of times.
        static LATEST: RefCell<Option<BoxedMontyParams>> = const { RefCell::new(None) };
    }
    let number = |digits| BoxedUint::from(limbs(digits).collect::<Vec<_>>());
    (length > 0 && length % 2 == 0).then_some(())?;
    let modulus = part(modulus, 0, length)?;
    let result = LATEST.try_with(|latest| {
        let mut latest = latest.borrow_mut();
        latest.take_if(|it| !it.modulus().as_limbs().iter().map(|limb| limb.0).eq(limbs(modulus).map(|limb| limb.0)));
        if latest.is_none() {
            *latest = Some(BoxedMontyParams::new_vartime(Odd::new(number(modulus)).into_option()?));
        }
        let residue =
            |digits| Some(BoxedMontyForm::from_montgomery(number(part(digits, 0, length)?), latest.as_ref()?));
        Some(if x == y { residue(x)?.square() } else { residue(x)?.mul(&residue(y)?) })
    });
    write_digits(result.ok()??.as_montgomery().as_limbs(), part_mut(product, 0, length)?);
    Some(product)
}
