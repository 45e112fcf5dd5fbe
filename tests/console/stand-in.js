// Behaves as public tools say the Console does: cards come late, and their nodes are reused.
const main = document.querySelector("main");
window.typed = {}; // what the page's own input handler saw, by author
window.published = [];

window.showReviews = (reviews) => {
  const cards = [...main.querySelectorAll("review")];
  cards.slice(reviews.length).forEach((card) => (card.hidden = true));
  reviews.forEach((review, place) => fill(cards[place] ?? newCard(), review));
};

function newCard() {
  const card = document.querySelector("template").content.firstElementChild.cloneNode(true);
  const [box, publish] = [card.querySelector("textarea"), card.querySelector("button")];
  box.addEventListener("input", () => {
    window.typed[card.querySelector(".author-display-name").textContent] = box.value;
    publish.disabled = !box.value;
  });
  publish.addEventListener("click", () => window.published.push(box.value));
  return main.appendChild(card);
}

function fill(card, { author, rating, text, reply, hidden = false }) {
  card.hidden = hidden;
  card.querySelector(".author-display-name").textContent = author;
  card.querySelector('[debug-id="review-body"]').textContent = text;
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
  if (reply) {
    const shown = { className: "conversation-content", textContent: reply };
    card.querySelector(".reply").replaceWith(Object.assign(document.createElement("div"), shown));
  }
}
