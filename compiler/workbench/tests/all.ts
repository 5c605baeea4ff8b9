// One browser serves all the tests, one at a time.

import { after } from "node:test";
import "./results";
import "./writing";
import "./running";
import "./against";
import "./robustness";
import "./accessibility";
import { browser, site } from "./support";

after(async () => {
  site.close();
  await browser.close();
});
