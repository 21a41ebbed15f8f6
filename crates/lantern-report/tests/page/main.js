// Usage: node main.js chromium|firefox REPORTS. `tests/report/page.rs` writes the reports.

import "./address.js";
import "./diffs.js";
import "./layout.js";
import "./list.js";
import "./shaders.js";
import "./steps.js";
import "./viewer.js";
