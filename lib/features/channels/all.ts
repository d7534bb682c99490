export { pushChannel } from "./push/send";
export { webhookChannel } from "./webhook/send";
export { whatsappChannel } from "./whatsapp/send";
