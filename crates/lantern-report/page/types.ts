// The data that `src/formats/page/` embeds, as far as the page reads it.

export interface Run {
  passed: boolean;
  headline: string;
  overview: Line[];
  scale: Scale;
  adapters: { id: string; kind: string; name: string; backend: string; driver: string }[];
  results: Result[];
}

export type Scale = Record<"equal" | "accepted" | "significant" | "classes", number[][]> & {
  unranged: number[];
  masked: number[];
};

export interface Line {
  label: string;
  text: string;
}

export interface Result {
  case: string;
  step?: { chain: string; name: string; index: number; count: number };
  adapter: string;
  /** Its verdict first, then whatever else it is labelled and filtered by. */
  tags: string[];
  /** The lowest deserves the first look. */
  urgency: number;
  /** Whether it fails by its mean error, though no single pixel is too far off. */
  fails_on_average: boolean;
  warnings?: string[];
  metrics?: { histogram: number[] };
  figures: Figure[];
  findings: Line[];
  judged: Line[];
  facts: Line[];
  commands: Line[];
  marks: Mark[];
  worst?: Point;
  largest_difference?: Point;
  diagnosis: { fault: string }[];
  negatives: Negative[];
  unseen: { unchanged: string[]; faint: string[] };
  sweep?: { plot?: string };
  pictures?: Pictures;
  values?: Counts;
  outputs?: Output[];
  sources?: { file: string; text: string }[];
}

/** A number that is ready to show, and the baseline's. */
export interface Figure {
  label: string;
  now: string;
  before: string | null;
}

/** Something to show at a place in the user's source. */
export interface Mark {
  tone: "error" | "warning" | "note" | "related" | "assumption" | "mutant" | "unreached";
  /** The kind of hazard, if it is one. */
  hazard: string | null;
  file: string;
  line?: number;
  column?: number;
  /** The above, in words. */
  place: string;
  /** The source text that it is about, if that is known. */
  code: string;
  title: string;
  notes: string[];
  /** The file of a case that repeats the hazard. */
  case: string | null;
}

export interface Negative {
  fault: string;
  detail?: string;
  rejected: boolean;
  mae: number;
  psnr: number | null;
  window?: [x: number, y: number, width: number, height: number];
}

export interface Pictures {
  reference?: string;
  actual?: string;
  heat_map?: string;
  class_map?: string;
  values?: string;
  phone?: Pictures;
  baseline?: Pictures;
}

export type Class = "untouched" | "narrow" | "wide" | "undefined";

export type Counts = Record<"total" | "narrow" | "wide" | "undefined" | "outside", number>;

export interface Output {
  name: string;
  values: Counts;
  worst: Entry[];
  pictures?: Pictures;
  plot?: string;
}

/** JSON has no such numbers. */
export type Scalar = number | "NaN" | "inf" | "-inf";

export interface Entry {
  index: number;
  name: string;
  pixel?: [number, number];
  reference: Scalar;
  actual?: Scalar;
  low: Scalar;
  high: Scalar;
  /** Whether those four are 255ths, from an 8-bit picture. */
  unorm8?: boolean;
  class: Class;
  outside: boolean;
  inputs?: string;
}

/** What a script of `src/pictures/values.rs` holds. The first release wrote no optional field. */
export interface PackedValues {
  width: number;
  height: number;
  layers: number;
  data: string;
  encoding?: Encoding;
  channels?: number;
  classified?: boolean;
  sampled?: boolean;
  dense?: boolean;
  rounded?: boolean;
}

export type Encoding = "bytes" | "codes" | "light";

// The page's own types.

export interface Point {
  x: number;
  y: number;
}

export type Layer = "baseline" | "reference" | "phone" | "actual" | "heat_map" | "class_map";

/** The point of the picture in the middle of a pane, and the CSS pixels that one pixel takes. */
export interface Camera extends Point {
  zoom: number;
}

export interface Pixel {
  state: "equal" | "unjudged" | "accepted" | "significant";
  reference: number[];
  actual: number[];
  low?: number[];
  high?: number[];
  classes?: Class[];
  isUnranged?: boolean;
}

/** How values become colours on the screen. */
export interface Look {
  /** In stops. */
  exposure: number;
  /** `rgba`, `rgb`, or one of those letters. */
  channels: string;
}

/** What the viewer is given to show. */
export interface Exhibit {
  pictures: Pictures;
  /** The pixel to look at first, if the verdict names one. */
  worst: Point | undefined;
  actualName: string;
  failsOnAverage: boolean;
}
