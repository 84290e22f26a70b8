// Moves one file between the browser and a stage.
import { HttpError, request } from "../client/http";
import type { Lake } from "../client/lake";
import { literal, stagePath, type ObjectName } from "../sql/quote";

export async function download(lake: Lake, stage: ObjectName, path: string): Promise<Blob> {
  const url = await lake.value(`SELECT BUILD_SCOPED_FILE_URL(${stagePath(stage)}, ${literal(path)})`);
  return (await lake.download(url.slice(url.lastIndexOf("api/files/scoped/")))).blob();
}

/** Sends the file as it is. False if it was not sent because its name is taken. */
export async function upload(
  lake: Lake,
  stage: ObjectName,
  folder: string,
  file: File,
  replace: boolean,
): Promise<boolean> {
  const { reply } = await lake.act(
    `PUT ${literal(`file:///${file.name}`)} ${stagePath(stage, folder)} AUTO_COMPRESS = FALSE OVERWRITE = ${String(replace)}`,
  );
  const token = new URL(reply.stageInfo?.presignedUrl ?? "").searchParams.get("token") ?? "";
  const path = `api/uploads/${encodeURIComponent(file.name)}`;
  const headers = { Authorization: `Bearer ${token}`, ...(!replace && { "x-goog-if-generation-match": "0" }) };
  try {
    await request(path, { method: "PUT", headers, body: file });
    return true;
  } catch (error) {
    if (error instanceof HttpError && error.status === 412) return false;
    throw error;
  }
}
