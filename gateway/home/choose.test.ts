import { join } from "node:path";
import { expect, test } from "vitest";
import { TestHome } from "../testing/home.ts";
import { chooseHome } from "./choose.ts";

test("a folder of a home's sessions stands for that home, and any other folder for itself", () => {
  const home = new TestHome();
  home.addSession("agent:main:main", []);
  home.write("workspace/agents/notes/todo.md", "");
  const chosen = (folder: string) => chooseHome(join(home.path, folder), home.env).path;
  for (const folder of ["agents/main/sessions/", "agents/main", "agents", "."]) expect(chosen(folder)).toBe(home.path);
  for (const folder of ["workspace/agents", "workspace/agents/notes"])
    expect(chosen(folder)).toBe(join(home.path, folder));
});
