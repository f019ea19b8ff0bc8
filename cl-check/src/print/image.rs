//! Images and samplers.
//!
//! Each travels with its *facts*. Those of a sampler are the bits below. Those of an image are a `uint4`:
//! its three sizes, and then its tag above two bits for its format. Rusticl cannot ask for the size of
//! an image that is written.

use std::fmt::Write;

use cl_syntax::tree::{ExprId, ExprKind, Initializer, VariableId};
use cl_syntax::{Builtin, Effect, Type};

use super::expression::Value;
use super::{Check, Printer};
use crate::finding::Test;
use crate::{GuardReason, Result, refuse};

const LINEAR: u8 = 1;
const NORMALIZED: u8 = 2;
/// The source's sampler leaves reads outside the image undefined.
const NO_EDGES: u8 = 4;
/// It repeats the image, though its coordinates are not normalized.
const INVALID: u8 = 8;

impl Printer<'_> {
    /// The declaration of a parameter that is an image or a sampler.
    pub(super) fn handle_parameter(&self, id: VariableId, has_facts: bool) -> String {
        let (ty, name) = (&self.tree[id].ty, self.variable_name(id));
        let own = format!(
            "{} {name}",
            if ty.ty == Type::Sampler { "sampler_t".into() } else { ty.to_string() }
        );
        let facts = if ty.ty == Type::Sampler { "uint" } else { "uint4" };
        if has_facts { format!("{own}, {facts} facts_{name}") } else { own }
    }

    /// The image or the sampler that a place is.
    pub(super) fn handle(&mut self, place: ExprId) -> Result<Value> {
        let ExprKind::Variable(id) = self.tree[place].kind else {
            return refuse(self.tree[place].span, "this image or sampler is kept in memory");
        };
        let is_parameter =
            self.survey.functions.iter().any(|function| function.body.parameters.contains(&id));
        match self.tree[id].initializer {
            _ if is_parameter => Ok(Value::Handle([
                self.variable_name(id),
                format!("facts_{}", self.variable_name(id)),
            ])),
            Some(Initializer::Value(value)) => {
                self.nested_constant(self.tree[id].span, |printer| printer.value(value))
            }
            _ => refuse(self.tree[id].span, "this image or sampler has no initializer"),
        }
    }

    /// The sampler that the constant `flags` describe.
    pub(super) fn sampler(&mut self, flags: ExprId) -> Result<Value> {
        let flags = self.nested_constant(self.tree[flags].span, |printer| printer.code(flags))?;
        self.helpers.insert("SAMPLERS".into(), include_str!("samplers.cl").into());
        let next = self.samplers.len();
        let number = *self.samplers.entry(flags.clone()).or_insert_with(|| {
            let _ = writeln!(
                self.constants,
                "constant sampler_t sampler{next} = SAFE_SAMPLER({flags});"
            );
            let _ = writeln!(
                self.constants,
                "enum {{ facts_sampler{next} = SAMPLER_FACTS({flags}) }};"
            );
            next
        });
        Ok(Value::Handle([format!("sampler{number}"), format!("facts_sampler{number}")]))
    }

    fn handle_of(&mut self, id: ExprId) -> Result<[String; 2]> {
        match self.value(id)? {
            Value::Handle(handle) => Ok(handle),
            _ => refuse(self.tree[id].span, "this is not known as an image or a sampler"),
        }
    }

    pub(super) fn image(
        &mut self,
        id: ExprId,
        builtin: &Builtin,
        arguments: &[ExprId],
    ) -> Result<Value> {
        let (name, span, [image, facts]) =
            (&builtin.name, self.tree[id].span, self.handle_of(arguments[0])?);
        let (sampler, position, pixel) = match (builtin.effect, arguments) {
            (Effect::ImageWrite, &[_, position, pixel]) => (None, position, Some(pixel)),
            (_, &[_, sampler, position]) => (Some(self.handle_of(sampler)?), position, None),
            (_, &[_, position]) => (None, position, None),
            _ => {
                let ty = self.number_of(id)?;
                let axis = axes(self.ty(arguments[0])).iter().position(|size| name.ends_with(size));
                return Ok(Value::Code(match (axis, ty.lanes) {
                    (Some(axis), _) => format!("(({ty}){facts}.s{axis})"),
                    (_, 2) => format!("as_int2({facts}.s01)"),
                    (_, 4) => format!("(int4)(as_int3({facts}.s012), 0)"),
                    _ => format!("(({ty}){name}({image}))"),
                }));
            }
        };
        let value = self.value(position)?;
        let (mut at, ty, pixel) = (
            self.keep(position, value)?.code(),
            self.number_of(position)?,
            pixel.map(|pixel| self.code(pixel)).transpose()?,
        );
        let check = |fails, test, [index, length]: [String; 2]| Check {
            fails,
            span,
            test,
            details: [format!("{facts}.w / 4"), index, length],
            reason: GuardReason::Image,
        };

        let format = if name.ends_with("ui") { 2 } else { u8::from(name.ends_with('i')) };
        let mut checks = vec![check(
            format!("{facts}.w % 4 != {format}"),
            Test::Format(name.clone()),
            [format!("{facts}.w % 4"), "0".into()],
        )];
        if let Some([_, sampler]) = &sampler {
            let forbidden = INVALID
                | if ty.is_integer() {
                    LINEAR | NORMALIZED
                } else if format > 0 {
                    LINEAR
                } else {
                    0
                };
            checks.push(check(
                format!("{sampler} & {forbidden}"),
                Test::Sampler(name.clone()),
                ["0".into(), "0".into()],
            ));
        }
        for (axis, size) in axes(self.ty(arguments[0])).iter().enumerate() {
            let (along, length) = (
                if ty.lanes == 1 { at.clone() } else { format!("{at}.s{axis}") },
                format!("{facts}.s{axis}"),
            );
            let (outside, index) = match (&sampler, ty.is_integer()) {
                // With a sampler, the index of a layer is clamped.
                (Some(_), _) if *size == "array_size" => continue,
                (Some([_, sampler]), false) => (
                    format!(
                        "!({along} >= 0 && ({sampler} & {NORMALIZED} ? {along} <= 1 : {along} < {length}))"
                    ),
                    format!(
                        "convert_long_sat_rtn({along} * ({sampler} & {NORMALIZED} ? {length} : 1))"
                    ),
                ),
                _ => (format!("(uint){along} >= (uint){length}"), along),
            };
            let fails = sampler.as_ref().map_or(outside.clone(), |[_, sampler]| {
                format!("{sampler} & {NO_EDGES} && {outside}")
            });
            checks.push(check(fails, Test::Pixel(axis), [index, length]));
        }
        if !ty.is_integer() {
            // What a driver does with NaN or a huge coordinate is undefined.
            at = format!("fmin(fmax({at}, -1e6f), 1e9f)");
        }
        let operands = [Some(image), sampler.map(|[sampler, _]| sampler), Some(at), pixel];
        let call = format!("{name}({})", Vec::from_iter(operands.into_iter().flatten()).join(", "));
        self.guarded_call(id, checks, builtin.effect == Effect::ImageWrite, ["", &call])
    }
}

/// For each axis of an image, the end of the name of the function that gives its size.
fn axes(image: &Type) -> &'static [&'static str] {
    match image {
        Type::Image("image1d_array_t") => &["width", "array_size"],
        Type::Image("image2d_t") => &["width", "height"],
        Type::Image("image2d_array_t") => &["width", "height", "array_size"],
        Type::Image("image3d_t") => &["width", "height", "depth"],
        _ => &["width"],
    }
}
