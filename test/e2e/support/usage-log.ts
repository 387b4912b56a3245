/** What a scripted API has told an agent about its tokens. `input` leaves out the cached tokens. */
export function createUsageLog() {
  const sent: any[] = [];
  return {
    /** The counts of each reply, with its `purpose`: `turn`, `title` or `compaction`. */
    sent,
    /** The sum of the replies with these purposes. */
    totals(purposes = ['turn', 'title', 'compaction']) {
      const replies = sent.filter(({purpose}) => purposes.includes(purpose));
      const sum = (field) => replies.reduce((total, reply) => total + (reply[field] ?? 0), 0);
      return {
        input: sum('input'),
        output: sum('output'),
        cacheRead: sum('cacheRead'),
        cacheWrite: sum('cacheWrite'),
      };
    },
  };
}
