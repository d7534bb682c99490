import { expect, it } from "vitest";
import { CWD, project } from "./project.test-helper";

it("judges a script by its lines, and cites the one that matters", async () => {
  const { judge } = await project({ files: { "tidy.sh": "#!/bin/sh\necho tidying\n\nrm -rf ~\n" } });
  for (const command of ["sh tidy.sh", "./tidy.sh", ". ./tidy.sh"]) {
    const { verdict, findings } = judge(command);
    expect(verdict).toBe("block");
    expect(findings[0]).toMatchObject({ rule: "wipe_system", path: `${CWD}/tidy.sh`, line: 4 });
  }
});

it("passes a script that does not exist", async () => {
  const { judge } = await project();
  expect(judge("sh missing.sh").verdict).toBe("allow");
});

it("holds a script that cannot be read, and says why", async () => {
  const { judge } = await project({ links: { "a.sh": "b.sh", "b.sh": "a.sh" } });
  const { verdict, findings } = judge("sh a.sh");
  expect(verdict).toBe("hold");
  expect(findings[0].reason).toContain("its links go round in a circle");
});
