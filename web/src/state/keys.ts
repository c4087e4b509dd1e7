const TYPING = "textarea, select, input:not([type=checkbox], [type=radio], [type=range])";

/**
 * A key presses the control that names it in `aria-keyshortcuts`. So the keys that work, the keys
 * printed on buttons and the keys a screen reader announces cannot drift apart.
 */
export function pressControl(event: KeyboardEvent, within: ParentNode): void {
  // A key held down must not decide card after card.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key?.length !== 1) return;
  if (event.target instanceof Element && event.target.matches(TYPING)) return;
  // No key reaches past an open editor, where it would drop what was typed.
  const open = within.querySelector("dialog[open]") ?? within.querySelector("form.editor");
  const control = (open ?? within).querySelector<HTMLElement>(
    `[aria-keyshortcuts="${CSS.escape(event.key)}"]:not(:disabled)`,
  );
  if (!control) return;
  event.preventDefault();
  if (control.matches(TYPING)) control.focus();
  else control.click();
}
