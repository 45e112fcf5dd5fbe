// Misbehaves as public tools say the Console does: cards come late, hide, and are reused.
const main = document.querySelector("main");
window.typed = {}; // what the page's own input handler saw, by author
window.published = [];
window.pages = []; // what the Next button will show

const name = decodeURIComponent(location.hash.slice(1));
if (name) document.querySelector(".active-app-button").ariaLabel = name;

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
  card.querySelector("[role=button]").addEventListener("click", () => {
    card.querySelector(".reply").hidden = false;
    box.value = card.querySelector(".words").textContent;
  });
  box.addEventListener("input", () => {
    window.typed[card.querySelector(".author-display-name").textContent] = box.value;
    setTimeout(() => (publish.disabled = !box.value), 50);
  });
  publish.addEventListener("click", () => {
    if (card.dataset.fails) return;
    window.published.push(box.value);
    const [text, review] = [box.value, card.review];
    setTimeout(() => {
      if (review.leaves) card.remove();
      else if (card.review === review) showReply(card, text);
    }, 300);
  });
  return main.appendChild(card);
}

function showReply(card, reply) {
  card.querySelector(".reply").hidden = Boolean(reply);
  card.querySelector(".conversation-content").hidden = !reply;
  card.querySelector(".words").textContent = reply;
}

function fill(card, review) {
  const { author, rating, text, reply = "", banner = "", hidden = false, fails = "" } = review;
  card.review = review;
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
