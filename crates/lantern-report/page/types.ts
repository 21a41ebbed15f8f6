// The data that `src/formats/page.rs` embeds, as far as the page reads it.

export interface Run {
  passed: boolean;
  headline: string;
  overview: Line[];
  scale: { equal: number[][]; accepted: number[][]; significant: number[][] };
  adapters: { id: string; name: string; backend: string; driver: string }[];
  results: Result[];
}

export interface Line {
  label: string;
  text: string;
}

export interface Result {
  case: string;
  adapter: string;
  /** The verdict, or `missing`. */
  outcome: string;
  /** The lowest deserves the first look. */
  urgency: number;
  change?: string;
  warnings?: string[];
  metrics?: { histogram: number[] };
  /** The figures, ready to show, and those of the baseline. */
  figures: { label: string; now: string; before: string | null }[];
  findings: Line[];
  facts: Line[];
  commands: Line[];
  worst?: Point;
  diagnosis: { fault: string }[];
  negatives: Negative[];
  unseen: { unchanged: string[]; faint: string[] };
  sweep?: { plot?: string };
  pictures?: Pictures;
}

export interface Negative {
  fault: string;
  detail?: string;
  rejected: boolean;
  mae: number;
  psnr: number | null;
}

export interface Pictures {
  reference: string;
  actual: string;
  heat_map?: string;
  values?: string;
}

// The page's own types.

export interface Point {
  x: number;
  y: number;
}

export type Layer = "reference" | "actual" | "heat_map";

/** The point of the picture in the middle of a pane, and the CSS pixels that one pixel takes. */
export interface Camera extends Point {
  zoom: number;
}

/** What a script of `src/pictures/values.rs` leaves on its element. */
export interface PackedValues {
  width: number;
  height: number;
  layers: number;
  data: string;
}

export interface Pixel {
  state: "equal" | "accepted" | "significant";
  reference: number[];
  actual: number[];
  low?: number[];
  high?: number[];
}
