// The floor: the least that any client must do. It reads one stream and parses each event.
const { request } = require('node:http');

request(`${process.argv[2]}/chat/completions`, { method: 'POST' }, (reply) => {
  let rest = '';
  reply.setEncoding('utf8').on('data', (chunk) => {
    const events = (rest + chunk).split('\n\n');
    rest = events.pop();
    for (const event of events) if (event !== 'data: [DONE]') JSON.parse(event.slice('data: '.length));
  });
}).end('{}');
