// Misbehaves as public tools say the Console does: cards come late, hide, and are reused.
const main = document.querySelector("main");
window.typed = {}; // what the page's own input handler saw, by author
window.published = [];
window.pages = []; // what the Next button will show

window.showReviews = (reviews) => {
  const cards = [...main.querySelectorAll("review")];
  cards.slice(reviews.length).forEach((card) => (card.hidden = true));
  reviews.forEach((review, place) => fill(cards[place] ?? newCard(), review));
};

document.querySelector("material-button.next").addEventListener("click", () => {
  setTimeout(() => window.showReviews(window.pages.shift() ?? []), 200);
});

function newCard() {
  const card = document.querySelector("template").content.firstElementChild.cloneNode(true);
  const [box, publish] = [card.querySelector("textarea"), card.querySelector("button")];
  box.addEventListener("input", () => {
    window.typed[card.querySelector(".author-display-name").textContent] = box.value;
    setTimeout(() => (publish.disabled = !box.value), 50);
  });
  publish.addEventListener("click", () => {
    if (card.dataset.fails) return;
    window.published.push(box.value);
    setTimeout(() => showReply(card, box.value), 300);
  });
  return main.appendChild(card);
}

function showReply(card, reply) {
  card.querySelector(".reply").hidden = Boolean(reply);
  Object.assign(card.querySelector(".conversation-content"), {
    hidden: !reply,
    textContent: reply,
  });
}

function fill(card, { author, rating, text, reply = "", banner = "", hidden = false, fails = "" }) {
  card.hidden = hidden;
  card.dataset.fails = fails;
  card.querySelector("textarea").value = "";
  card.querySelector(".author-display-name").textContent = author;
  card.querySelector('[debug-id="review-body"]').textContent = text;
  card.querySelector('[debug-id="original-language-area-header"]').textContent = banner;
  const stars = card.querySelector('[debug-id="star-icons"]');
  stars.setAttribute("aria-label", `${rating} von 5 Sternen`);
  stars.replaceChildren(
    ...[1, 2, 3, 4, 5].map((star) =>
      Object.assign(document.createElement("material-icon"), {
        className: star <= rating ? "star-filled" : "",
        textContent: "star",
      }),
    ),
  );
  showReply(card, reply);
}
