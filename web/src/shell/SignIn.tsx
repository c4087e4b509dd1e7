import { useEffect, useState } from "preact/hooks";
import { signedOutBecause } from "../state/session";
import { signIn } from "../state/signIn";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { Command } from "../ui/Command";
import { Form } from "../ui/fields";
import { Logo } from "../ui/Logo";

export function SignIn() {
  const [pasted, setPasted] = useState("");
  useEffect(() => {
    document.title = "Sign in · memwarden";
  }, []);
  return (
    <main class="sign-in">
      <Logo />
      <h1>Sign in to memwarden</h1>
      {signedOutBecause.value && (
        <Callout tone="high">
          <span role="alert">{signedOutBecause.value}</span>
        </Callout>
      )}
      <p>Run this in a terminal on the machine where memwarden runs. It opens a signed-in page.</p>
      <Command text="memwarden open" />
      <p>
        Or paste the link that <code>memwarden up</code> printed, or the token from{" "}
        <code>reviewer.token</code> in its data folder.
      </p>
      <Form class="inline-form" onSubmit={() => signIn(pasted)}>
        <label class="field">
          <span>Link or token</span>
          <input
            type="password"
            required
            value={pasted}
            onInput={(event) => setPasted(event.currentTarget.value)}
          />
        </label>
        <Button tone="primary" type="submit">
          Sign in
        </Button>
      </Form>
    </main>
  );
}
