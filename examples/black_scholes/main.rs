//! Prices European options in shared virtual memory, which the host and the kernel both work in.

#![forbid(unsafe_code)]

use cl_runtime::prelude::*;
use cl_runtime::{Memory, Result};

const RATE: f32 = 0.05;

#[derive(Clone, Copy, Default, ClStruct)]
#[repr(C)]
struct Quote {
    spot: f32,
    strike: f32,
    years: f32,
    volatility: f32,
    call: f32,
    put: f32,
}

#[cl_kernel("examples/black_scholes/price.cl")]
fn price(quotes: &mut [Quote], rate: f32);

/// Options on a share of 100, with strikes from 80 to 120 and one to four half years to run.
fn priced(queue: &Queue) -> Result<Buffer<Quote>> {
    let mut quotes = Buffer::zeroed_in(queue, 20, Memory::Svm)?;
    for (i, quote) in (0u8..).zip(quotes.map_mut(queue)?.iter_mut()) {
        let (strike, years) = (f32::from(80 + i % 5 * 10), f32::from(1 + i / 5) / 2.0);
        *quote = Quote { spot: 100.0, strike, years, volatility: 0.2, ..Quote::default() };
    }
    launch!(queue, quotes.len(), price(&mut quotes, RATE))?;
    Ok(quotes)
}

fn main() -> Result<()> {
    let queue = Queue::best()?;
    let quotes = priced(&queue)?;
    println!("On {}\nyears  strike    call     put", queue.device());
    for Quote { years, strike, call, put, .. } in quotes.map(&queue)?.iter() {
        println!("{years:5.1}{strike:8}{call:8.3}{put:8.3}");
    }
    Ok(())
}

#[test]
fn a_price_is_the_discounted_mean_of_the_payoff() -> Result<()> {
    let queue = Queue::best()?;
    if !queue.context().supports(Memory::Svm) {
        assert_eq!(priced(&queue).unwrap_err().kind(), cl_runtime::ErrorKind::Unsupported);
        return Ok(());
    }
    for quote in priced(&queue)?.to_vec(&queue)? {
        let [spot, strike, years, volatility, rate] =
            [quote.spot, quote.strike, quote.years, quote.volatility, RATE].map(f64::from);
        let mean = |sign: f64| {
            let terms = (-8000..8000).map(|step| f64::from(step) / 1000.0).map(|z| {
                let end = spot
                    * ((rate - volatility * volatility / 2.0) * years
                        + volatility * years.sqrt() * z)
                        .exp();
                (sign * (end - strike)).max(0.0) * (-z * z / 2.0).exp()
                    / std::f64::consts::TAU.sqrt()
                    / 1000.0
            });
            terms.sum::<f64>() * (-rate * years).exp()
        };
        assert!(
            (f64::from(quote.call) - mean(1.0)).abs() < 1e-3
                && (f64::from(quote.put) - mean(-1.0)).abs() < 1e-3
        );
    }
    Ok(())
}
