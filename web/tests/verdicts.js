// A reporter for node:test. Prints a line for each case: "passed NAME", "failed NAME" or "skipped NAME: REASON".
export default async function* verdicts(events) {
  for await (const {type, data} of events) {
    if (type === 'test:fail') {
      yield `failed ${data.name}\n`;
    } else if (type === 'test:pass' && data.skip) {
      yield `skipped ${data.name}: ${data.skip}\n`;
    } else if (type === 'test:pass' && data.details.type !== 'suite') {
      yield `passed ${data.name}\n`;
    }
  }
}
