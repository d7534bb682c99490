import { describe, expect, it } from "vitest";
import { launchdUnit, systemdUnit } from "./service-units";

const command = ["/opt/my $node/node", "host", "--home", '/srv/a "b" 50% $HOME\\<&>\n'];

describe("service units", () => {
  it("quotes for systemd", () => {
    const unit = systemdUnit({ name: "n", command, user: "agent" });
    expect(unit).toContain(
      String.raw`ExecStart="/opt/my $node/node" host --home "/srv/a \"b\" 50%% $$HOME\\<&>\x0a"`,
    );
    expect(unit).toEqual(expect.arrayContaining(["User=agent", "WantedBy=multi-user.target"]));
  });

  it("escapes for launchd", () => {
    expect(launchdUnit({ name: "n", command })).toContain(
      String.raw`    <string>/srv/a "b" 50% $HOME\&#60;&#38;&#62;&#10;</string>`,
    );
  });
});
