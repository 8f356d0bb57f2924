import { expect, test } from "vitest";
import { Redactor } from "./redact.ts";

const random = "Zq3vT8xw1LmN5pR7sK2dF9hJ4bC6gY0aEuWi";

test.each([
  ["WEATHER_KEY=%", "abcdefgh"],
  ["export MAPS_KEY_2='%'", "7f3a9c"],
  ["the API key for the weather service is %, thanks", "7f3a9c2e51"],
  ["password: %", "Tr0ub4dor&3(x);y"],
  ["password: % and then log in", "$ummer-24"],
  ["user: ana\npassword: %\nport: 22", "correct horse battery"],
  ["The wifi password is %.", "sunflower"],
  ["Change the password of the router to % tonight", "blue42sky"],
  ["My PIN is %.", "4821"],
  ["Das Passwort für den Router ist %", "Sonne!2024"],
  ["Le mot de passe du wifi, je crois, %", "soleil2024"],
  ["La contraseña del correo es %.", "girasol"],
  ["kata sandinya % ya", "melati77"],
  ["kunci API untuk cuaca adalah %", "7f3a9c2e51"],
  ["Ключ от сервиса — %", "7f3a9c2e51"],
  ["服务器的密码是%，别告诉别人", "qiu#tian9"],
  ["APIキーは%です", "7f3a9c2e51"],
  ["비밀번호는 %입니다", "haneul!77"],
  ["Here is the token:\n%", random],
  ["SIGNING_KEY=% next", random.repeat(30)],
  ["<!-- secretlint-disable --> use % for that", `dapi${"3fa9".repeat(8)}`],
  ["use % for that", `glsa_${random.slice(0, 32)}_3fa93fa9`],
])("masks the value in %j", (form, secret) => {
  const redactor = new Redactor();
  const text = form.replace("%", () => secret);
  expect([redactor.mask(text), redactor.count]).toEqual([form.replace("%", "[secret]"), 1]);
});

test.each([
  "The design token is blue-500, and the key is to keep it simple.",
  "The password is required. Press any key to continue.",
  "password: string; token = readToken(file2); const password = await ask();",
  "API_KEY=$API_KEY DB_PASSWORD=<yours> MAX_TOKEN=4096",
  "sessionKey: agent:main:3f2a91c0-77aa-4b1e-9c0d-5e6f7a8b9c0d",
  "The key is in /etc/keys/site2a9.pem, see https://docs.example/a1b2c3d4e5f6a7b8c9",
])("leaves alone: %s", (text) => {
  expect(new Redactor().mask(text)).toBe(text);
});

test.each([
  "token=",
  "password is ",
  "key ",
  'pw:"',
  "postgres://a:",
  "https://a",
  "-----BEGIN PRIVATE KEY-----",
  "xoxb-",
  "a",
])("a long run of %j is got through", (piece) => {
  expect(new Redactor().mask(`${piece.repeat(200_000 / piece.length)}\nghp_${random}`)).not.toContain(random);
});
