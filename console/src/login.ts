import { openSessions, type Sessions } from "./client/lake";
import { fill, h } from "./ui/dom";
import { errorBox, field } from "./ui/widgets";

export function loginPage(onLogin: (sessions: Sessions) => void, notice?: string): HTMLElement {
  const user = h("input", { name: "username", autocomplete: "username", required: true, autofocus: true });
  const password = h("input", { name: "password", type: "password", autocomplete: "current-password", required: true });
  const submit = h("button", "primary", "Log in");
  const messages = h("div", {}, notice && h("div", { class: "notice", role: "status" }, notice));
  const brand = h("h1", "brand", h("img", { src: "console/icon.svg", alt: "" }), "Tarn");
  const form = h("form", {}, brand, field("User", user), field("Password", password), submit, messages);
  form.onsubmit = (event) => {
    event.preventDefault();
    submit.disabled = true;
    openSessions(user.value, password.value).then(onLogin, (error: unknown) => {
      fill(messages, errorBox(error));
      submit.disabled = false;
      password.select();
    });
  };
  document.title = "Tarn";
  return h("main", "login", form);
}
