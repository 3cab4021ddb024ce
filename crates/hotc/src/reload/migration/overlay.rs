//! Refuses to convert objects that the script uses as something else while they are dead.
//!
//! A pool links its free slots by writing a pointer or an index over their first bytes. Nothing
//! tells those slots from live ones, so the link survives only where a member of its kind lies.

use hashbrown::HashSet;
use hotc_front::facts::Overlay;

use super::walk::{Reach, Walk};
use crate::error::Result;
use crate::reload::conversion::Conversion;
use crate::reload::flows::Node;
use crate::reload::types::Type;

pub fn check(Walk { inventory, situation, reach, .. }: &Walk) -> Result<()> {
    let overwrites = &situation.escapes.to_overwrite;
    if overwrites.is_empty() {
        return Ok(());
    }
    let kept = (0..reach.len()).filter(|&index| reach[index] == Reach::Kept);
    let changed = kept.map(|index| inventory.shape(index)).filter(|shape| shape.is_changed);
    let mut seen = HashSet::new();
    let mut is_new = |conversion: &&Conversion| seen.insert(std::ptr::from_ref(*conversion));
    let mut pending: Vec<_> = changed.map(|shape| &*shape.conversion).filter(&mut is_new).collect();
    while let Some(conversion) = pending.pop() {
        let carried = conversion.parts.iter().filter(|part| part.to.is_some());
        pending.extend(carried.map(|part| &*part.conversion).filter(&mut is_new));
        let ty = conversion.old.declared();
        for (overlay, sources) in overwrites.iter().filter(|_| ty.is_record()) {
            if let Some(spot) = sources.get(&Node::Pointee(ty.key))
                && !carries(conversion, *overlay, ty)
            {
                return Err(spot.refuse(
                    format!(
                        "a '{ty}' would move or change, and this may have written a link over it"
                    ),
                    "mark its pool 'hotswap'",
                ));
            }
        }
    }
    Ok(())
}

/// Whether an overlay on an `owner` would still be right, and at its start.
fn carries(conversion: &Conversion, overlay: Overlay, owner: &Type) -> bool {
    let is_member = match overlay {
        Overlay::Pointer => {
            conversion.old.pointee().is_some_and(|it| it.is_void() || it.key == owner.key)
        }
        Overlay::Integer(size) => conversion.is_same && conversion.old.size >= size,
    };
    let mut first = conversion.parts.iter().filter(|part| (part.from, part.to) == (0, Some(0)));
    is_member || first.any(|part| carries(&part.conversion, overlay, owner))
}
