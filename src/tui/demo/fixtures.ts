// The settings of the made-up sessions, and what they ask for.

/** Nothing runs this hook. It is there so that the board does not offer to run `setup`. */
export const CLAUDE_SETTINGS = JSON.stringify({
  hooks: {
    Stop: [{hooks: [{command: 'test ! -r /demo/bellboard || exec /bin/sh /demo/bellboard hook claude'}]}],
  },
});

export const FORCE_PUSH = {
  command: 'git push --force origin main',
  description: 'Publish the rebased refund fix',
};

export const PUSH_OFFERS = [
  {
    type: 'addRules',
    rules: [{toolName: 'Bash', ruleContent: 'git push *'}],
    behavior: 'allow',
    destination: 'localSettings',
  },
  {type: 'setMode', mode: 'acceptEdits', destination: 'session'},
];

export const REFUND_EDIT = {
  old_string: `export function refund(charge: Charge, cents: number) {
  if (cents > charge.cents) throw new TooLarge();
  return gateway.refund(charge.id, cents);
}`,
  new_string: `export function refund(charge: Charge, cents: number) {
  const left = charge.cents - charge.refundedCents;
  if (cents > left) throw new TooLarge();
  return gateway.refund(charge.id, cents);
}`,
};

export const QUESTIONS = [
  {
    question: 'Which licence should the site use?',
    header: 'Licence',
    options: [
      {label: 'CC BY 4.0', description: 'Anyone may reuse the text, with credit'},
      {label: 'MIT', description: 'The same as the code'},
    ],
  },
  {
    question: 'Which formats should be built?',
    header: 'Formats',
    multiSelect: true,
    options: [{label: 'HTML'}, {label: 'PDF'}, {label: 'Man pages'}],
  },
];

export const PLAN = `# Refresh tokens without signing the user out

## Steps
1. Keep the refresh token in the keychain, not in app storage.
2. Queue requests while a refresh runs, and replay them after it.
3. Sign out only when the server refuses the refresh token.

## Tests
- Ten requests at once cause one refresh.
- A refresh that times out is tried again, and nobody is signed out.`;

export const INSTALLER = {command: 'curl -fsSL https://example.com/install.sh | sh'};

/** The text has a right-to-left override, which the request view spells out. */
export const NEW_FILE = 'region = "eu-west-1"\nowner  = "platform" # \u202Enimda';

export const CHECKOUT_REPORT = `The cart loaded each price with its own query. They are now **one batch**:

- \`loadPrices\` takes all of the cart's ids at once.
- With 40 items, checkout takes 90 ms instead of 2.1 s.

Two tests in \`cart.test.ts\` still fail, because they count the queries. Shall I fix them?`;

export const ANSWER_TO_REPLY =
  'Your reply arrived. This session is made up, but a real agent would now have done what you asked.';
