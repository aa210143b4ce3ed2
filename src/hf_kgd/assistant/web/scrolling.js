// Keeps the latest turn in view.
watch("value", () => element.lastElementChild.scrollIntoView({ block: "nearest" }));
