import { useLayoutEffect, useRef } from "preact/hooks";

/** Puts the keyboard in a field when it appears, and gives it back when the field goes. */
export function useAutofocus<T extends HTMLElement>() {
  const field = useRef<T>(null);
  useLayoutEffect(() => {
    const before = (field.current?.getRootNode() as Document | ShadowRoot | undefined)
      ?.activeElement;
    // A dialog that opens around it afterwards looks for the attribute.
    field.current?.setAttribute("autofocus", "");
    field.current?.focus();
    return () => {
      if (before instanceof HTMLElement) before.focus({ preventScroll: true });
    };
  }, []);
  return field;
}
