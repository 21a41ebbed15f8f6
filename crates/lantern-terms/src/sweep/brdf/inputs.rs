//! Which inputs are tried: a grid, the edges that a picture rarely hits, and a scatter between them.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};
use lantern_gpu::Term;

use super::input::{Input, Surface};
use crate::Domain;

const ROUGHNESSES: [f64; 11] = [0.01, 0.06, 0.089, 0.125, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 0.9];
const COSINES: [f64; 16] =
    [-0.5, -0.01, 0.0, 1e-6, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 0.95, 0.99];
/// Between v and l, around n.
const AZIMUTHS: [f64; 5] = [PI, 0.0, 1.0, 2.0, 3.0];
/// From n to h, in units of α: the flank of the highlight.
const TILTS: [f64; 6] = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0];
const COLORS: [f64; 5] = [0.02, 0.04, 0.2, 0.5, 0.9];
const METALLICS: [f64; 2] = [0.25, 0.5];
const SCATTERED: usize = 8192;

pub(super) fn covering(term: Term, domain: &Domain) -> Vec<Input> {
    let colors = domain.colors(term).points(&COLORS);
    let metallics = domain.metallic.points(&METALLICS);
    let mut inputs = Vec::new();
    for roughness in domain.roughness.points(&ROUGHNESSES) {
        for [n, v, l] in directions(domain, roughness * roughness) {
            let [red, green, blue, metallic, ..] = scatter(inputs.len());
            let pick = |from: &[f64], share: f64| from[(share * from.len() as f64) as usize];
            let color = [red, green, blue].map(|share| pick(&colors, share)).into();
            let surface = Surface { roughness, color, metallic: pick(&metallics, metallic) };
            inputs.push(Input::new(n, v, l, surface));
        }
    }
    // Around an axis, edges are exact. Around any other normal, sums round as they do in use.
    let turned = inputs.iter().enumerate().filter(|(_, input)| !input.is_on_horizon());
    let turned: Vec<_> = turned.map(|(index, input)| input.turned(turn(index))).collect();
    inputs.extend(turned);
    inputs.extend((0..SCATTERED).map(|index| scattered(term, domain, index)));
    inputs.retain(|input| {
        domain.n_dot_v.contains(input.n_dot_v())
            && domain.n_dot_l.contains(input.n_dot_l())
            && domain.n_dot_h.contains(input.n_dot_h())
            && domain.v_dot_h.contains(input.v_dot_h().min(1.0))
    });
    inputs
}

/// Sets of n, v and l.
fn directions(domain: &Domain, alpha: f64) -> Vec<[DVec3; 3]> {
    let n = DVec3::Z;
    let (views, lights) = (domain.n_dot_v.points(&COSINES), domain.n_dot_l.points(&COSINES));
    let step_above_one = DVec3::Z * (1.0 + f64::from(f32::EPSILON));
    let mut sets = Vec::new();
    for &n_dot_v in views.iter().rev() {
        let v = direction(n_dot_v, 0.0);
        for &n_dot_l in lights.iter().rev() {
            sets.extend(AZIMUTHS.map(|azimuth| [n, v, direction(n_dot_l, azimuth)]));
        }
        let halfways = TILTS.map(|tilt| direction((tilt * alpha).atan().cos(), 2.0));
        sets.extend(halfways.map(|h| [n, v, (-v).reflect(h)]));
        sets.push([n, v, -v]);
        sets.push([v, step_above_one, step_above_one]);
    }
    sets
}

/// At this cosine from +Z. Half a turn of azimuth gives the exact mirror image.
fn direction(cosine: f64, azimuth: f64) -> DVec3 {
    let sine = (1.0 - cosine * cosine).sqrt();
    let sideways = if azimuth == PI { 0.0 } else { azimuth.sin() };
    DVec3::new(sine * azimuth.cos(), sine * sideways, cosine)
}

fn scattered(term: Term, domain: &Domain, index: usize) -> Input {
    let [red, green, blue, metallic, roughness, view, light, azimuth] = scatter(index);
    let surface = Surface {
        roughness: domain.roughness.at(roughness),
        color: [red, green, blue].map(|share| domain.colors(term).at(share)).into(),
        metallic: domain.metallic.at(metallic),
    };
    let v = direction(domain.n_dot_v.at(view), 0.0);
    let l = direction(domain.n_dot_l.at(light), TAU * azimuth);
    Input::new(DVec3::Z, v, l, surface).turned(turn(index))
}

fn turn(index: usize) -> DQuat {
    let [x, y, z, ..] = scatter(7 * index + 1);
    DQuat::from_euler(glam::EulerRot::XYZ, TAU * x, TAU * y, TAU * z)
}

/// Points that fill a cube evenly: multiples of the roots of primes (Richtmyer 1951).
fn scatter(index: usize) -> [f64; 8] {
    [2, 3, 5, 7, 11, 13, 17, 19].map(|prime| (index as f64 * f64::from(prime).sqrt()).fract())
}

/// The inputs of a plot, each with its angle in degrees. They crowd around the highlight.
pub(super) fn slice(
    term: Term,
    surface: Surface,
    n_dot_v: f64,
) -> impl Iterator<Item = (f64, Input)> {
    let (view, alpha) = (n_dot_v.acos(), surface.roughness.powi(2));
    let even = (-179..=179).map(|halves| (f64::from(halves) / 2.0).to_radians());
    let crowd = (-40..=40).map(|steps| view + alpha * f64::from(steps) / 5.0);
    let least = if term == Term::Fresnel { 0.0 } else { -1.565 };
    let mut angles: Vec<_> = even.chain(crowd).filter(|it| (least..1.565).contains(it)).collect();
    angles.sort_by(f64::total_cmp);
    angles.into_iter().map(move |angle| {
        let view = if term == Term::Fresnel { angle } else { view };
        let [v, l] = [-view, angle].map(|angle| DVec3::new(angle.sin(), 0.0, angle.cos()));
        (angle.to_degrees(), Input::new(DVec3::Z, v, l, surface))
    })
}
