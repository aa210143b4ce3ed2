// A click on anything with `data-choice` becomes the component's `click` event.
element.addEventListener("click", (event) => {
  const choice = event.target.closest("[data-choice]")?.dataset.choice;
  if (choice) trigger("click", { choice });
});
