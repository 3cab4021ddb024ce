//! What happens to each function that the front end finishes: inlining, then code generation.

use hotc_codegen::{Code, QuickCompiler};
use hotc_ir::Function;
use hotc_opt::{Inliner, Policy};

use super::exposure::Exposure;
use crate::{Options, os};

pub struct Backend {
    pub inliner: Inliner,
    compiler: QuickCompiler,
    pub code: Code,
    pub errors: Vec<hotc_codegen::Error>,
    /// Only if reloadable.
    pub exposure: Option<Exposure>,
}

impl Backend {
    pub fn new(options: &Options, may_inline: bool) -> Self {
        let policy = match options.front.is_reloadable {
            _ if options.front.has_debug_info || !may_inline => Policy::IntrinsicsOnly,
            true => Policy::Guarded,
            false => Policy::Everything,
        };
        Self {
            inliner: Inliner::new(policy),
            compiler: QuickCompiler::new(os::host_cpu(&options.disabled)),
            code: Code::default(),
            errors: Vec::new(),
            exposure: options.front.is_reloadable.then(Exposure::default),
        }
    }

    pub fn add(&mut self, function: &mut Function) {
        verify(function, "the front end");
        self.inliner.run(function);
        verify(function, "the inliner");
        if let Some(exposure) = &mut self.exposure {
            exposure.scan(function);
        }
        self.errors.extend(self.compiler.compile(function, &mut self.code).err());
    }
}

fn verify(function: &Function, author: &str) {
    if cfg!(debug_assertions)
        && let Err(error) = hotc_ir::verify(function)
    {
        panic!("{author} made bad IR for {:?}: {error}", function.symbol);
    }
}
