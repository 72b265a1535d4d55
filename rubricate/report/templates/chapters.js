// Copy, download and play a recording's chapters, as they now are. The recording stays on this computer.

let awaitedSeconds = null;

on("click", "button.copy", async (target) => {
  const [list, status] = ["pre", "[role=status]"].map((own) => target.closest(".chapters").querySelector(own));
  try {
    await navigator.clipboard.writeText(list.textContent);
    status.textContent = "Copied.";
  } catch {
    getSelection().selectAllChildren(list);
    status.textContent = document.execCommand("copy") ? "Copied." : "The list is selected: copy it with the keyboard.";
  }
});
on("click", ".save-list", (target) => save("chapters.txt", "text/plain", [target.closest(".chapters").querySelector("pre").textContent]));
on("click", ".save-vtt", (target) => {
  const time = (seconds) => `${String(Math.floor(seconds / 3600)).padStart(2, "0")}${new Date(Math.round(1000 * seconds)).toISOString().slice(13, 23)}`;
  const cues = chaptersOf(target.closest("article")).map(({ start, end, title }, index) =>
    `\n${index + 1}\n${time(start)} --> ${time(end)}\n${node("p", {}, title).innerHTML}\n`);
  save("chapters.vtt", "text/vtt", ["WEBVTT\n", ...cues]);
});

function play(article, seconds) {
  const player = article.querySelector("video");
  for (const other of all(document, "video")) {
    other.hidden = other !== player;
    other.pause();
  }
  player.currentTime = seconds;
  player.play().catch(({ name }) => {
    if (name === "NotSupportedError") article.querySelector(".chapters [role=status]").textContent = "This browser cannot play that file.";
  });
}

on("click", ".pick, .play", (target) => {
  const article = target.closest("article");
  awaitedSeconds = target.matches(".play") ? around(target).section.seconds : null;
  if (awaitedSeconds !== null && article.querySelector("video").src) play(article, awaitedSeconds);
  else article.querySelector(".chapters input").click();
});
on("change", ".chapters input", (input) => {
  const article = input.closest("article");
  if (!input.files[0]) return;
  Object.assign(article.querySelector("video"), { src: URL.createObjectURL(input.files[0]), hidden: false });
  if (awaitedSeconds !== null) play(article, awaitedSeconds);
});
