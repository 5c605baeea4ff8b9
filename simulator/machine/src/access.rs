//! Loads and stores: a short path for the usual ones, and a long one for checks and devices.

use cpu0_isa::{Class, Reg};

use crate::{Host, Machine, SERVICE_PORT, Stop, Verdict};

/// Where a load or a store went, and the bytes that it moved.
#[derive(Clone, Copy, Default)]
pub(crate) struct Moved {
    pub address: u32,
    pub value: u32,
}

impl Machine {
    #[inline(always)]
    pub(crate) fn load<const SIZE: usize>(
        &mut self,
        register: Reg,
        address: u32,
        extend: impl FnOnce(u32) -> u32,
    ) -> Result<Moved, Stop> {
        let size = SIZE as u32;
        let Some(value) = self.memory.load::<SIZE>(address) else {
            let value = self.load_from_device::<SIZE>(address)?;
            self.registers.set(register, extend(value));
            return Ok(Moved { address, value });
        };
        if address < self.layout.null_limit || !address.is_multiple_of(size) {
            self.check_access(address, size, Class::Load)?;
        }
        self.registers.set(register, extend(value));
        Ok(Moved { address, value })
    }

    #[inline(always)]
    pub(crate) fn store<const SIZE: usize>(
        &mut self,
        address: u32,
        value: u32,
        host: &mut dyn Host,
    ) -> Result<Moved, Stop> {
        let size = SIZE as u32;
        if address < self.plain_stores_from || !address.is_multiple_of(size) {
            self.prepare_unusual_store(address, size)?;
        }
        if self.memory.store::<SIZE>(address, value).is_none() {
            self.store_outside::<SIZE>(Moved { address, value }, host)?;
        }
        Ok(Moved { address, value })
    }

    #[cold]
    fn prepare_unusual_store(&mut self, address: u32, size: u32) -> Verdict {
        if self.memory.contains(address, size) {
            self.check_access(address, size, Class::Store)?;
            self.forget_code(address, size);
        }
        Ok(())
    }

    #[cold]
    fn store_outside<const SIZE: usize>(&mut self, moved: Moved, host: &mut dyn Host) -> Verdict {
        let (Moved { address, value }, size) = (moved, SIZE as u32);
        if address == SERVICE_PORT && size == 4 && !self.config.bare {
            return self.serve(value, host);
        }
        if !self.layout.is_console(address) {
            return self.store_to_device::<SIZE>(address, value);
        }
        // The core prints the bytes of a word from the highest address down.
        let bytes = self.memory.endian().word_bytes(value.swap_bytes());
        let mut printed = bytes.into_iter().filter(|&byte| byte != 0);
        match size {
            1 => self.print(&[value as u8], host),
            4 if bytes[0] != 0 => printed.try_for_each(|byte| self.print(&[byte], host)),
            _ => Ok(()),
        }
    }
}
