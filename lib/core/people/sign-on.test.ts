import { expect, it } from "vitest";
import { verifiedEmail, withUserInfo } from "./sign-on";

const [KIT, OTHER] = ["kit@example.com", "other@example.com"];

it.each([
  [{ email: KIT, xms_edov: true }, { email: OTHER }, KIT],
  [{ email: OTHER }, { email: KIT, email_verified: true }, KIT],
  [{ xms_edov: true }, { email: KIT }, undefined],
  [{ email: KIT }, { xms_edov: true }, undefined],
  [{ email: KIT }, { email_verified: true }, undefined],
  [{ email: KIT, xms_edov: true }, { email: KIT, email_verified: false }, undefined],
  [{ email: KIT, xms_edov: false }, { email: KIT, email_verified: true }, undefined],
])("an ID token with %o and UserInfo with %o verify %s", (idToken, userInfo, email) => {
  expect(verifiedEmail(withUserInfo(idToken, userInfo))).toBe(email);
});
