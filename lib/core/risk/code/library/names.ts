// What kind of library a name starts at.
import { setOf } from "../../../shell/data";
import type { Language } from "../syntax/tree";

const HARMLESS = setOf(
  "sys os json re math datetime time pathlib collections itertools platform fs path hermes_tools glob",
);

const BUILT_IN =
  setOf(`print len int float str bool bytes list tuple set frozenset dict range enumerate zip map filter
  sorted reversed sum min max abs round repr type object isinstance getattr setattr hasattr open iter next any all input
  bytearray vars super console JSON Math Object Array String Number Boolean Promise Map Set WeakMap WeakSet Date RegExp
  Buffer Error URL URLSearchParams Reflect Symbol Intl Headers FormData AbortController process globalThis document window
  setTimeout setInterval setImmediate queueMicrotask parseInt parseFloat`);

const STANDARD =
  setOf(`${[...HARMLESS].join(" ")} __future__ abc argparse array ast asyncio atexit base64 binascii bisect
  builtins bz2 calendar codecs concurrent configparser contextlib contextvars copy csv ctypes dataclasses decimal difflib
  email enum errno fcntl filecmp fnmatch fractions functools gc getopt getpass gzip hashlib heapq hmac html http importlib
  inspect io ipaddress locale logging lzma mimetypes multiprocessing numbers operator optparse pickle pkgutil pprint pty
  queue random runpy secrets select shlex shutil signal site socket socketserver sqlite3 ssl stat statistics string struct
  subprocess sysconfig tarfile tempfile textwrap threading timeit tkinter tomllib traceback types typing unicodedata
  unittest urllib uuid warnings wave weakref webbrowser xml zipfile zlib zoneinfo
  assert buffer child_process cluster crypto dns events https module net perf_hooks readline stream test timers tty url util
  vm worker_threads`);

/** They compute, draw, parse, serve, test or ask a model. Their `delete` and `send` stay on this machine. */
const IN_MEMORY =
  setOf(`numpy pandas polars scipy sympy mpmath sklearn matplotlib mpl_toolkits seaborn plotly xarray dask
  astropy torch tensorflow keras jax transformers datasets networkx PIL cv2 bs4 lxml yaml toml jinja2 docutils sphinx
  openpyxl docx pptx fitz pymupdf pypdf reportlab pydantic attr attrs rich tqdm click typer fire dotenv pytest _pytest mock
  pylint astroid mypy setuptools django flask werkzeug fastapi starlette uvicorn tornado pygame openai anthropic cachetools
  playwright selenium lodash ramda immutable chalk commander yargs minimist zod express koa fastify hono next react vue ws
  esbuild vite webpack rollup typescript ts-morph prettier eslint postcss cheerio jsdom sharp puppeteer vitest jest mocha
  supertest nock msw sinon lru-cache @anthropic-ai/sdk`);

export const DATABASE_LIBRARY =
  /^(?:sqlite3?|aiosqlite|duckdb|better-sqlite3|bun:sqlite|psycopg2?|asyncpg|pg8000|pymysql|MySQLdb|mysql2?|mariadb|mssql|pyodbc|oracledb|pymongo|motor|mongoengine|mongodb|mongoose|redis|ioredis|pg|pg-promise|postgres|(?:flask_)?sqlalchemy|sqlmodel|peewee|prisma|knex|kysely|sequelize|typeorm|drizzle-orm|supabase|elasticsearch|cassandra|neo4j|clickhouse\w*|snowflake|DBI|@(?:prisma|supabase|elastic|libsql|neondatabase|planetscale)\/.*|@vercel\/(?:postgres|kv))$/;

export const SERVICE_LIBRARY =
  /^(?:(?:aio)?boto3?|s3fs|minio|google\w*|gspread|firebase[-_]admin|firebase|azure|kubernetes|docker|dockerode|stripe|paypal\w*|braintree|square|plaid|shopify|github|gitlab|octokit|aws-sdk|twilio|vonage|slack\w*|discord|telegram|telebot|telethon|telegraf|node-telegram-bot-api|tweepy|twitter[\w-]*|mastodon|praw|atproto|sendgrid|mailgun|mailchimp\w*|resend|postmark\w*|smtplib|aiosmtplib|imaplib|ftplib|yagmail|nodemailer|paramiko|notion_client|jira|atlassian|hubspot|simple_salesforce|jsforce|pyairtable|airtable|dropbox|cloudflare|digitalocean|hcloud|heroku3|huggingface_hub|gh-pages|ssh2-sftp-client|basic-ftp|pysftp|netlify|wandb|mlflow|asana|trello|todoist\w*|zenpy|exchangelib|O365|imapclient|imapflow|pinecone|apprise|web-push|pywebpush|cloudinary|spotipy|woocommerce|docusign[\w-]*|ccxt|ethers|web3|viem|alpaca\w*|@(?:aws-sdk|google-cloud|azure|octokit|slack|sendgrid|notionhq|kubernetes|shopify|hubspot|linear|gitbeaker|atproto|solana|paypal|mailchimp|pinecone-database)\/.*|@vercel\/blob)$/;

/** `sp` in `sp.run`, and `connect` in `connect().cursor`. */
export const rootOf = (name: string | undefined): string => /^[^.([]*/.exec(name ?? "")![0];

export const isHarmlessModule = (root: string): boolean => HARMLESS.has(root);
export const isBuiltIn = (root: string): boolean => BUILT_IN.has(root) || /(?:Error|Exception)$/.test(root);
export const isStandard = (root: string): boolean => STANDARD.has(root) || isBuiltIn(root);
export const staysHere = (root: string): boolean => isStandard(root) || IN_MEMORY.has(root);

/** It is judged by its name, even inside its own repository, so its source is never read. */
export const isWellKnown = (root: string): boolean =>
  staysHere(root) ||
  DATABASE_LIBRARY.test(root) ||
  /^(?:requests|httpx|aiohttp|urllib3|boto3|smtplib)$/.test(root);

/** One name for the ways to import the same thing. */
export function libraryName(specifier: string, language: Language): string {
  if (language === "python") return specifier;
  const name = /^(?:node:|npm:|jsr:)?((?:@[^/]+\/)?[^/@]*)/.exec(specifier)![1]!;
  if (/^(?:fs-extra|graceful-fs|@std\/fs)$/.test(name)) return "fs";
  if (/^(?:pathe|upath|@std\/path)$/.test(name)) return "path";
  return name === "bun" ? "Bun" : name === "cross-spawn" ? "child_process.spawn" : name;
}
