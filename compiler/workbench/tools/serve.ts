// `serve FOLDER PORT` serves the site to this machine alone.

import { createServer } from "node:http";
import sirv from "sirv";

const [folder, port] = process.argv.slice(2);
createServer(sirv(folder, { dev: true }))
  .on("error", (error) => {
    console.error(`Cannot serve on port ${port}: ${error.message}. Name another, as in \`serve 8001\`.`);
    process.exitCode = 1;
  })
  .listen(Number(port), "127.0.0.1", () =>
    console.log(`The workbench is at http://localhost:${port}/ until you press Ctrl+C.`),
  );
