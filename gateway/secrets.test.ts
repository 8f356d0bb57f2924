import { expect, test } from "vitest";
import { maskKeys, maskSecrets } from "./secrets.ts";
import { excerptOf, maskedEnds } from "./text.ts";

const random = "Zq3vT8xw1LmN5pR7sK2dF9hJ4bC6gY0aEuWi";

test.each([
  [`key sk-ant-api03-${random}.`, "key [secret]."],
  [`ghp_${random}`, "[secret]"],
  [`Authorization: Bearer ${random}`, "Authorization: Bearer [secret]"],
  ["postgres://app:tide-pool@db.example/x", "postgres://app:[secret]@db.example/x"],
  [`{"apiKey": "${random}"}`, '{"apiKey": "[secret]"}'],
  ["DB_PASSWORD=hunter22 next", "DB_PASSWORD=[secret] next"],
  ["my password is hunter22", "my password is [secret]"],
  [`-----BEGIN RSA PRIVATE KEY-----\n${random}\n-----END RSA PRIVATE KEY----- after`, "[secret] after"],
  [`-----BEGIN PRIVATE KEY-----\n${random}\nNever print it.`, "[secret]\nNever print it."],
  [`-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n${random}\n-----END PGP PRIVATE KEY BLOCK-----`, "[secret]"],
  [JSON.stringify(`keys:\nghp_${random}`), '"keys:\\n[secret]"'],
  [`https://api.telegram.org/bot123456789:AA${random}/getMe`, "https://api.telegram.org/[secret]/getMe"],
  [`https://hooks.slack.com/services/T01/B02/${random}`, "https://hooks.slack.com/services/[secret]"],
  [`https://files.example/a?v=2&sig=${random}`, "https://files.example/a?v=2&sig=[secret]"],
  [`https://app.example/?access_token=${random}&v=2`, "https://app.example/?access_token=[secret]&v=2"],
  [`AccountKey=${random}==;Suffix=x`, "AccountKey=[secret];Suffix=x"],
  [`Authorization: Token ${random}`, "Authorization: Token [secret]"],
  ["redis://:p@ss@cache.example", "redis://:[secret]@cache.example"],
  ["curl -s -u admin:tidepool https://x.example", "curl -s -u admin:[secret] https://x.example"],
  ['password: "correct horse battery"', 'password: "[secret]"'],
  [JSON.stringify('{"password":"swordfish"}'), JSON.stringify('{"password":"[secret]"}')],
  ["DB_PASS=swordfish", "DB_PASS=[secret]"],
  ["**Password:** 12345678.", "**Password:** [secret]."],
  ["login --password hunter22 --quiet", "login --password [secret] --quiet"],
  ["token: 3f2a91c0-77aa-4b1e-9c0d-5e6f7a8b9c0d", "token: [secret]"],
  [`MAPS_KEY=${random}`, "MAPS_KEY=[secret]"],
  ["api_key: a1b2c3d4e5", "api_key: [secret]"],
  ["パスワードはhunter22です。消さないで。", "パスワードは[secret]です。消さないで。"],
  ["Пароль: hunter22", "Пароль: [secret]"],
])("masks %s", (text, masked) => {
  expect(maskKeys(text)).toEqual({ text: masked, count: 1 });
  expect(maskKeys(masked)).toEqual({ text: masked, count: 0 });
});

test.each([
  "const token = readToken(file2);",
  "maxTokens: 128000, token: string",
  "the task-management-dashboard-component is done",
  "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
  "The password is required.",
  "const token = tokens[0];",
  "secret: process.env.S3_SECRET, token: base64Token, privateKey: Uint8Array",
  "if (token === other1) password = form.password2;",
  "connect(password=password, api_key=API_KEY_2)",
  "The token is base64-encoded, and max_token: 128000.",
  '{ password: "Enter your password", token: "identifier" }',
  "postgres://app:$DB_PASSWORD@db.example and http://localhost:3000?to=a@b.example",
  "an sk-learn-compatible-estimator-class",
  "private_key: /etc/keys/site2.pem, PWD=/home/user2/app",
  "It starts with -----BEGIN PRIVATE KEY----- and must never be printed",
  "The design token is blue-500, and the other token: color.primary.600",
  "The secret is 3tsp of miso. The token is ERC-721.",
  `Sell this token: 0x${"3fa9".repeat(10)} first.`,
  "Set max_token=8192k, and cache_key: 9fceb02d0ae598e95dc970b7",
  'On a bad password: "please try once more" is what we show.',
  'The hint for the password is "twelve letters or more".',
  "The password is 12-character at least, and the stored password is argon2id.",
  "Push to sk-204-tidy-the-settings-page, then open https://wiki.example/?key=spring-planting-plan-2027",
  `SHOP_PUBLIC_KEY=${random}`,
])("leaves alone: %s", (text) => {
  expect(maskKeys(text)).toEqual({ text, count: 0 });
});

test("a secret that lies across a cut is still masked", () => {
  expect(excerptOf(`0123456789 sk-${random}`, 20).text).toBe("0123456789 [secret]");
});

test("nor does either end of a long text show part of one", () => {
  expect(maskedEnds(`${"word ".repeat(50)}sk-${random}`, 60)).toMatch(/word \[secret\]$/);
});

test.each(["token=", "sk-", "eyJ", "://a:", "-----BEGIN PRIVATE KEY-----", "curl -u ", 'password:"', "Bearer ", " "])(
  "a megabyte of %j is got through",
  (piece) => {
    expect(maskSecrets(`${piece.repeat(1_000_000 / piece.length)}( ghp_${random}`)).not.toContain(random);
  },
);

test.each([
  [String.raw`"password": "tide\\pool9"`, '"password": "[secret]"'],
  [`password = "it's-hunter22"`, 'password = "[secret]"'],
])("masks a quoted value that holds a backslash or another quote: %s", (text, masked) => {
  expect(maskSecrets(text)).toBe(masked);
});
