//! Finds the `repr` and the wrappers with which Rust puts each field where C has it.

use cl_syntax::{Field, Length, Record, Tag, Type};

/// The most that `AlignTo` can ask for.
const MAX_ALIGNMENT: u64 = 4096;

pub struct Placement {
    pub packed: Option<u64>,
    pub align: Option<u64>,
    pub fields: Vec<Adjustment>,
}

#[derive(Clone, Copy, Default)]
pub struct Adjustment {
    /// Its type goes in an `Unaligned`.
    pub unaligned: bool,
    /// An `AlignTo` goes before it.
    pub align_to: Option<u64>,
}

/// The plainest placement that is right, if there is one.
///
/// `resists_packing` says of each field whether Rust refuses its type in a packed struct.
pub fn place(record: &Record, resists_packing: &[bool]) -> Option<Placement> {
    let align = match record.aligned {
        Some(Length::Known(bytes)) => Some(bytes).filter(|&bytes| bytes > 1),
        Some(_) => return None,
        None => None,
    };
    let all = |test: &dyn Fn(&Field) -> bool| record.fields.iter().all(test);
    let fields = vec![Adjustment::default(); record.fields.len()];
    let plain = Placement { packed: None, align: None, fields };
    let is_natural = |field: &Field| {
        record.pack.is_none() && !has_attributes(field)
            || natural(field).is_some() && natural(field) == alignment(record, field)
    };
    let is_packed = |field: &Field| record.pack == Some(1) || alignment(record, field) == Some(1);
    let placement = if all(&is_natural) {
        Placement { align, ..plain }
    } else if align.is_none() && all(&is_packed) {
        let wrapped = |&unaligned| Adjustment { unaligned, align_to: None };
        let fields = resists_packing.iter().map(wrapped).collect();
        Placement { packed: Some(1), fields, ..plain }
    } else if align.is_none()
        && !resists_packing.contains(&true)
        && all(&|field| !has_attributes(field) && !field.name.is_empty())
    {
        Placement { packed: record.pack, ..plain }
    } else {
        field_by_field(record)?
    };
    // An anonymous member has to be a struct or a union itself.
    let wraps_anonymous =
        |(field, how): (&Field, &Adjustment)| field.name.is_empty() && how.unaligned;
    (!record.fields.iter().zip(&placement.fields).any(wraps_anonymous)).then_some(placement)
}

fn field_by_field(record: &Record) -> Option<Placement> {
    let (whole, offsets) =
        record.layout.as_ref().filter(|(whole, _)| whole.align <= MAX_ALIGNMENT)?;
    let (mut end, mut widest) = (0u64, 1);
    let mut fields = Vec::new();
    for (field, &offset) in record.fields.iter().zip(offsets) {
        let natural = natural(field)?;
        let unaligned = natural > whole.align || !offset.is_multiple_of(natural);
        let own = if unaligned { 1 } else { natural };
        let falls_short = record.kind == Tag::Struct && end.next_multiple_of(own) < offset;
        let align_to = if falls_short { Some(alignment(record, field)?) } else { None };
        widest = widest.max(align_to.unwrap_or(own));
        end = offset + field.ty.layout()?.size;
        fields.push(Adjustment { unaligned, align_to });
    }
    Some(Placement { packed: None, align: (widest < whole.align).then_some(whole.align), fields })
}

fn has_attributes(field: &Field) -> bool {
    let mut ty = &field.ty;
    while let Type::Array(element, _) = ty {
        ty = element;
    }
    field.packed || field.aligned.is_some() || matches!(ty, Type::Aligned(..))
}

/// The alignment of the field's type in Rust.
fn natural(field: &Field) -> Option<u64> {
    Some(field.ty.innermost().layout()?.align)
}

/// The alignment of the field in C.
fn alignment(record: &Record, field: &Field) -> Option<u64> {
    let own = if field.packed { 1 } else { field.ty.layout()?.align };
    let asked = match field.aligned {
        Some(Length::Known(bytes)) => bytes,
        Some(_) => return None,
        None => 1,
    };
    Some(own.max(asked).min(record.pack.unwrap_or(u64::MAX)))
}
