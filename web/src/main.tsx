import { render } from "preact";
import { App } from "./shell/App";
import { pressControl } from "./state/keys";
import { followEvents } from "./state/live";
import { singleKeys } from "./state/preferences";
import { takeTokenFromAddress } from "./state/signIn";

await takeTokenFromAddress();
addEventListener("keydown", (event) => singleKeys.value === "on" && pressControl(event, document));
followEvents();
render(<App />, document.body);
