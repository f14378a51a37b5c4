// Each part sets itself up as it loads, and draws when the state changes.

import "./commands.js";
import "./figure.js";
import "./lists.js";
import "./picture.js";
import "./tables.js";
import "./timeline.js";
import { start } from "./server.js";

start();
