use cpu0_ir::{analysis::*, *};
#[derive(Default)]
pub struct Analyses;
impl Analyses {
    pub fn cfg(&mut self, f: &Function) -> Box<Cfg> {
        Box::new(Cfg::new(f))
    }
    pub fn dominators(&mut self, f: &Function) -> Box<Cfg> {
        self.cfg(f)
    }
    pub fn frontiers(&mut self, f: &Function) -> Box<Cfg> {
        self.cfg(f)
    }
    pub fn loops(&mut self, f: &Function) -> Box<Cfg> {
        self.cfg(f)
    }
    pub fn invalidate(&mut self) {}
}
pub fn verify(_: &Module) -> Result<(), String> {
    Ok(())
}
pub fn verify_function(_: &Symbols, _: &Function) -> Result<(), String> {
    Ok(())
}
