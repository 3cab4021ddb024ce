//! Finds what a pointer points to inside a block, and where that goes.

use crate::reload::conversion::Conversion;
use crate::reload::types::{Kind, Type};

/// An object within a block.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub conversion: &'a Conversion,
    /// Its offset in the new block. `None` if it is gone.
    pub to: Option<usize>,
}

/// An object that contains some offset.
#[derive(Clone, Copy)]
struct Layer<'a> {
    target: Target<'a>,
    /// How far into it the offset is.
    depth: usize,
    /// For an element, the end of its new array.
    array_end: Option<usize>,
}

/// The object of type `pointee` that starts at `offset`, or else ends there.
pub fn typed_target<'a>(
    block: &'a Conversion,
    offset: usize,
    pointee: &Type,
) -> Option<Target<'a>> {
    let starting_at = |offset| {
        let mut all = layers(block, offset).into_iter().filter(|it| it.depth == 0);
        all.find(|layer| is_a(&layer.target.conversion.old, pointee))
    };
    if let Some(layer) = starting_at(offset) {
        return Some(layer.target);
    }
    let Layer { target, array_end, .. } = starting_at(offset.checked_sub(pointee.size)?)?;
    Some(Target { to: target.to.map(|to| to + target.conversion.new.size).or(array_end), ..target })
}

/// Where a pointer goes whose type says nothing. Several objects may start at one address, so
/// `is_likely` tells those that it may have been made from. The inner `None` is for an object that
/// is gone, and the outer one for likely objects that part ways.
pub fn untyped_target(
    block: &Conversion,
    offset: usize,
    is_likely: impl Fn(&Conversion) -> bool,
) -> Option<Option<usize>> {
    if block.is_same {
        return Some(Some(offset));
    }
    if offset == block.old.size && offset > 0 {
        return Some(Some(match (&block.old.kind, &block.new.kind) {
            (Kind::Array(_, was), Kind::Array(element, is)) => was.min(is) * element.size,
            _ => block.new.size,
        }));
    }
    let layers = layers(block, offset);
    let starting = || layers.iter().filter(|layer| layer.depth == 0).map(|layer| layer.target);
    let mut likely = starting().filter(|target| is_likely(target.conversion)).map(|it| it.to);
    if let Some(first) = likely.next() {
        return likely.all(|other| other == first).then_some(first);
    }
    let inside = || {
        let layer = layers.iter().find(|layer| layer.target.conversion.is_same)?;
        Some(layer.target.to? + layer.depth)
    };
    Some(starting().next().map_or_else(inside, |outermost| outermost.to))
}

/// Whether a pointer to `pointee` can point to an object of this type.
pub fn is_a(object: &Type, pointee: &Type) -> bool {
    object.key == pointee.key || object.is_byte() && pointee.is_byte()
}

/// From the outermost inwards. All members of a union count.
fn layers(block: &Conversion, offset: usize) -> Vec<Layer<'_>> {
    let target = Target { conversion: block, to: Some(0) };
    let (mut all, mut next) = (vec![Layer { target, depth: offset, array_end: None }], 0);
    while let Some(&Layer { target: Target { conversion, to }, depth, .. }) = all.get(next) {
        next += 1;
        if let (Kind::Array(element, was), Kind::Array(new_element, is), [part]) =
            (&conversion.old.kind, &conversion.new.kind, &conversion.parts[..])
        {
            let Some(index) = depth.checked_div(element.size) else { continue };
            // A pointer to an empty array is one past its end.
            if index < *was || depth == 0 {
                let array_end = to.map(|to| to + conversion.new.size);
                let to =
                    to.filter(|_| index < *is || *was == 0).map(|to| to + index * new_element.size);
                let target = Target { conversion: &part.conversion, to };
                all.push(Layer { target, depth: depth % element.size, array_end });
            }
            continue;
        }
        for part in &conversion.parts {
            if (part.from..part.from + part.conversion.old.size.max(1)).contains(&depth) {
                let to = to.zip(part.to).map(|(outer, inner)| outer + inner);
                let target = Target { conversion: &part.conversion, to };
                all.push(Layer { target, depth: depth - part.from, array_end: None });
            }
        }
    }
    all
}
