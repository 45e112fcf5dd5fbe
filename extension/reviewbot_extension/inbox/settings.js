// The app's profile, its model, and the stores' keys.
import { button } from "../shared/dom.js";
import { startJob } from "./jobs.js";
import { count, day, div, form, lines, note, section, valuesOf } from "./parts.js";

/**
 * @import { Field } from "./parts.js"
 * @import { Shell } from "./shell.js"
 * @import { Screen } from "./types.js"
 */

/**
 * @param {Shell} shell
 * @returns {Promise<Screen>}
 */
export async function settingsScreen(shell) {
  const { app, replies, trained } = shell.apps[0];
  const [profile, { settings }] = await Promise.all([
    shell.ask({ type: "profile", app }),
    shell.ask({ type: "settings" }),
  ]);
  const contacts = Object.entries(profile.contacts).map(([name, value]) => `${name} = ${value}`);
  const changesForm = formMaker(shell);
  const profileForm = changesForm(
    {
      name: { label: "Name", hint: "As replies spell it.", value: profile.name },
      category: { label: "Category", hint: "Such as FINANCE.", value: profile.category },
      description: { label: "What it does", rows: 2, value: profile.description },
      contacts: {
        label: "Contacts",
        hint: "Such as support = help@example.com. A changed one replaces the old one in every draft.",
        rows: 3,
        value: contacts.join("\n"),
      },
      sign_off: {
        label: "Sign-off",
        hint:
          profile.sign_off === null ? "Until you set one, drafts keep those of past replies." : "",
        rows: 2,
        value: profile.sign_off ?? "",
      },
      never: {
        label: "Never say",
        hint: "One phrase to a line.",
        rows: 2,
        value: profile.never.join("\n"),
      },
      package: { label: "Google Play package", value: profile.package || shell.apps[0].package },
      app_store_id: { label: "App Store id", value: profile.app_store_id },
    },
    ({ contacts, never, ...rest }) => ({
      type: "profile",
      app,
      changes: {
        ...rest,
        never: never === undefined ? never : lines(never),
        contacts: contacts === undefined ? contacts : contactsIn(contacts, profile.contacts),
      },
    }),
  );
  const keysForm = changesForm(
    {
      play_key: {
        label: "Google Play key",
        hint: "The path of a service account's JSON file.",
        value: settings.play_key,
      },
      app_store_key: {
        label: "App Store key",
        hint: "The path of a .p8 file.",
        value: settings.app_store_key,
      },
      app_store_key_id: { label: "Its key id", value: settings.app_store_key_id },
      app_store_issuer: {
        label: "Its issuer id",
        hint: "An individual key has none.",
        value: settings.app_store_issuer,
      },
      sync_hours: {
        label: "Hours between syncs",
        hint: "0 for none.",
        value: String(settings.sync_hours),
      },
    },
    (changes) => ({ type: "settings", changes }),
  );
  const model = `${count(replies, "past reply", "past replies")}. ${trained ? `Fine-tuned on ${day(trained)}.` : "Not fine-tuned yet."}`;
  const node = div(
    "page",
    section("Profile", profileForm),
    section(
      "Model",
      note(model),
      replies > 0 && button("Fine-tune now", () => startJob(shell, { type: "finetune", app })),
    ),
    section(
      "Stores",
      note(
        "With a key, Sync and Publish work from here. Only its path is kept. These apply to every app.",
      ),
      keysForm,
    ),
  );
  return { node };
}

/**
 * Makes forms whose buttons each save all of them. Only edited fields are sent, so that a change
 * from elsewhere stays.
 * @param {Shell} shell
 */
function formMaker(shell) {
  /** @type {(() => Promise<void>)[]} */
  const saves = [];
  /**
   * @param {Record<string, Field>} fields
   * @param {(changes: Record<string, string>) => import("../shared/client.js").Request} request
   */
  return (fields, request) => {
    const node = form(fields, "Save", async () => {
      for (const save of saves) await save();
      shell.say("Saved.");
    });
    saves.push(async () => {
      const changes = Object.entries(valuesOf(node)).filter(
        ([name, value]) => value !== fields[name].value?.trim(),
      );
      if (changes.length) await shell.ask(request(Object.fromEntries(changes)));
      for (const [name, value] of changes) fields[name].value = value;
      delete node.dataset.unsaved;
    });
    return node;
  };
}

/**
 * A line that was deleted clears its contact.
 * @param {string} text
 * @param {Record<string, string>} before
 */
function contactsIn(text, before) {
  const given = lines(text).map(
    (line) => /^([^\s=]+)(?:\s+=|(?<=^[\w.-]+)=)\s*(.*)$/.exec(line)?.slice(1) ?? ["support", line],
  );
  return Object.fromEntries([...Object.keys(before).map((name) => [name, ""]), ...given]);
}
