//! The library's own threads. The process's pool is the user's, and a test's thread has less stack
//! than a deeply nested shader needs in an unoptimised build.

use rayon::ThreadPoolBuilder;

use crate::Error;

const STACK_BYTES: usize = 32 << 20;

pub(crate) fn on_own_threads<T: Send>(
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    let pool = ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    pool.map_err(Error::could_not_run)?.install(work)
}
