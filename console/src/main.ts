import { Lake, savedSessions, type Sessions } from "./client/lake";
import { loginPage } from "./login";
import { Shell } from "./shell";
import { fill } from "./ui/dom";

function enter(sessions: Sessions): void {
  const leave = (notice?: string) => {
    shell.dispose();
    fill(document.body, loginPage(enter, notice));
    document.querySelector("input")?.focus();
  };
  const lake = new Lake(sessions, () => leave("Your session has ended. Log in again; your worksheet is kept."));
  const shell = new Shell(lake, async () => {
    await lake.close();
    sessionStorage.clear();
    history.replaceState(null, "", location.pathname);
    leave();
  });
  fill(document.body, shell.element);
}

const saved = savedSessions();
if (saved) enter(saved);
else fill(document.body, loginPage(enter));
