// The bridge's validator would try `eval`, which the page's policy forbids and reports.
import { config } from "zod/v4/core";

config({ jitless: true });
