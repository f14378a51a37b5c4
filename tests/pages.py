"""A page as a browser would parse it."""

from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self.text = html, [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    @property
    def addresses(self):
        return [each[key] for _, each in self.tags for key in {"href", "src"} & each.keys()]

    def count(self, tag, css=None):
        return sum(name == tag and css in (None, each.get("class")) for name, each in self.tags)
