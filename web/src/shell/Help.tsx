import { singleKeys } from "../state/preferences";
import { Dialog } from "../ui/Dialog";

const KEYS = {
  Decide: [
    ["a", "Approve"],
    ["e", "Edit, then approve"],
    ["m", "Edit its title, type and tags"],
    ["r", "Reject"],
    ["d", "Defer"],
    ["s", "Supersede: replace the old"],
    ["i", "Supersede, in words that keep the old detail"],
    ["o", "Not a conflict"],
    ["c", "Record a contradiction"],
    ["x", "Dismiss"],
    ["p", "Split into parts, or take a cluster apart"],
    ["w", "About this project, or about you"],
  ],
  Move: [
    ["k", "Skip to the next"],
    ["b", "Go back one"],
    ["u", "Undo your latest decision"],
    ["n", "Add a reason or a wake-up time"],
    ["v", "Switch between focus and bulk"],
    ["/", "Search"],
    ["1–6", "Go to a page"],
    ["?", "Show these keys"],
  ],
};

export const Help = ({ onClose }: { onClose: () => void }) => (
  <Dialog title="Keys" onClose={onClose}>
    <div class="help">
      {Object.entries(KEYS).map(([group, keys]) => (
        <section key={group}>
          <h3 class="eyebrow">{group}</h3>
          <dl>
            {keys.map(([key, meaning]) => (
              <div key={key}>
                <dt>
                  <kbd>{key}</kbd>
                </dt>
                <dd>{meaning}</dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
    </div>
    <label class="check">
      <input
        type="checkbox"
        checked={singleKeys.value === "on"}
        onChange={(event) => {
          singleKeys.value = event.currentTarget.checked ? "on" : "off";
        }}
      />
      Use single keys. Turn this off if you dictate.
    </label>
  </Dialog>
);
