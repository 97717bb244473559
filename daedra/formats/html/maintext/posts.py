"""The posts of a thread, each with its author and date."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from operator import and_
from typing import NamedTuple

from ..declared.shown import RATING
from .groups import GroupedBlocks, prefix_sums
from .marks import MAX_VALUE_SIZE
from .regions import REGION, is_landmark
from .selection import CONTROL_OR_HIDDEN, BlockSelection, is_prose

_DATE = re.compile(r"\d:\d\d|\b(?:19|20)\d\d\b|\bago\b")
# The credit of a picture is often marked as an author too.
_CREDIT = re.compile(r"©|(?:photo(?:graph)?|foto|image|bild|illustration)s?(?: by\b| ?:)", re.IGNORECASE)
_MEMBER_SINCE = re.compile(r"join|regist|since|seit", re.IGNORECASE)
# Markup that leads to nearly as much text as the best is as good. Of those, the first in a post names its author.
_NEARLY_AS_MUCH = 0.9
# If less of the text is in posts, they are comments under an article.
_MIN_THREAD_SHARE = 0.4
# A longer text before the posts is an article. A shorter one may be the question that they answer.
_MIN_ARTICLE_SIZE = 700
# A picture, a date and a label may stand between the names of a post's editor and its author.
_MAX_BYLINE_BLOCKS = 5
# Shorter text is a line of the author's profile, unless it stands where other posts have their prose.
_MIN_TEXT_SIZE = 25
_OPINIONS = REGION["named_comments"] | REGION["named_review"]


class _Post(NamedTuple):
    start: int
    end: int
    #: The blocks that name its author, and perhaps its editor.
    authors: list[int]
    #: The part of the template that it comes from.
    path: int


def add_posts(selection: BlockSelection) -> None:
    """Where much of the text is in posts, keep each one, however short, with its author and date."""
    page = selection.page
    if len(page.marks.authors) < 2:
        return
    is_text = _written_text(selection)
    posts, kept = _thread(selection, is_text), selection.kept_sizes()
    if not posts:
        return
    if _are_comments(selection, posts[0]):
        # Those that the model dropped stay out.
        posts = [post for post in posts if kept[post.end] > kept[post.start] and not _holds_title(page, post)]
    else:
        selection.is_story = False
    for post in posts:
        _keep_whole(selection, post, is_text)
        selection.posts.append(range(post.start, post.end))


def add_reviewers(selection: BlockSelection) -> None:
    """Where a few reviews or comments are kept beside other text, each has its author, date and rating."""
    if selection.posts or len(selection.page.marks.authors) < 2:
        return
    is_text = _written_text(selection)
    for posts in _threads(selection, is_text):
        paths = Counter([post.path for post in posts])
        for post in posts:
            is_like_others = paths[post.path] > 1 and selection.regions[post.authors[0]] & _OPINIONS
            if is_like_others and any(map(and_, selection.keep[post.start : post.end], is_text[post.start : post.end])):
                _keep_whole(selection, post, is_text)
                selection.posts.append(range(post.start, post.end))
        if selection.posts:
            return


def _are_comments(selection: BlockSelection, first: _Post) -> bool:
    """Whether the posts are comments or reviews under a text. Forums too call their threads articles."""
    page = selection.page
    if not (selection.is_story or page.claims.subject_kind) or "forum" in page.claims.kinds:
        return False
    if _holds_title(page, first):
        # The first "post" is the story itself, with its byline.
        return True
    before = [page.blocks[index] for index in selection.kept() if index < first.start and not page.is_heading[index]]
    are_named_comments = selection.regions[first.authors[0]] & _OPINIONS
    if are_named_comments and sum(map(is_prose, before)) > 1:
        return True
    return sum(block.size for block in before) > _MIN_ARTICLE_SIZE


def _holds_title(page: GroupedBlocks, post: _Post) -> bool:
    return page.title_index in range(post.start, post.end)


def _keep_whole(selection: BlockSelection, post: _Post, is_text: list[bool]) -> None:
    """Keep the text, the author and the date, and drop the author's profile and the links beside every post."""
    page, keep, blocks = selection.page, selection.keep, range(post.start, post.end)
    texts = [index for index in blocks if is_text[index]] or [max(blocks, key=selection.probabilities.__getitem__)]
    if not any(keep[index] for index in texts):
        selection.add(index for index in texts if not selection.regions[index] & CONTROL_OR_HIDDEN)
    profile, group = range(0), page.contexts[post.authors[0]].group
    while group.end <= texts[0]:
        profile, group = range(group.start, group.end), group.parent
    for index in blocks:
        keep[index] &= is_text[index] or not (index in profile or page.is_repeated_link(index))
    for author in post.authors:
        selection.add([author, _date_of(page, post, author, texts[0])])
    if selection.regions[post.authors[0]] & REGION["named_review"]:
        selection.add([index for index in range(post.start, texts[0]) if RATING.search(page.blocks[index].text)][:1])


def add_short_posts(selection: BlockSelection) -> None:
    """Where no authors are named but most of the text is in elements of one class, so is a short post."""
    page, sizes = selection.page, Counter[str]()
    boxes = [block.box.parent if block.tag == "p" else block.box for block in page.blocks]
    names = [box.hints.identifiers if box else "" for box in boxes]
    for index in selection.kept():
        sizes[names[index]] += page.sizes[index]
    for name, size in sizes.most_common(1):
        if name and not selection.posts and 2 * size > sizes.total():
            like = [index for index, each in enumerate(names) if each == name and not page.blocks[index].link_size]
            has_kept = {boxes[index] for index in like if selection.keep[index]}
            selection.add(index for index in like if boxes[index] not in has_kept and selection.eligible[index])


def _written_text(selection: BlockSelection) -> list[bool]:
    """For each block, whether it is in a part of the template that holds what people wrote."""
    page = selection.page
    paths = {page.contexts[index].path for index in selection.kept() if is_prose(page.blocks[index])}
    is_text = [context.path in paths for context in page.contexts]
    for index in selection.kept():
        is_value = index in page.marks.authors or index in page.marks.dates or page.is_heading[index]
        is_text[index] |= page.sizes[index] >= _MIN_TEXT_SIZE and not is_value
    return is_text


def _thread(selection: BlockSelection, is_text: list[bool]) -> list[_Post]:
    """Several kinds of markup name people. That of the authors is the one whose posts hold the most text."""
    kept, threads = selection.kept_sizes(), []
    for posts in _threads(selection, is_text):
        size = sum(kept[post.end] - kept[post.start] for post in posts)
        # Posts follow one another. Two names with other text between them are credits, as under two videos.
        between = kept[posts[-1].end] - kept[posts[0].start] - size
        if size > _MIN_THREAD_SHARE * kept[-1] and (len(posts) > 2 or between < _MIN_ARTICLE_SIZE):
            threads.append((size, posts))
    enough = _NEARLY_AS_MUCH * max((size for size, _ in threads), default=0)
    return next((posts for size, posts in threads if size >= enough), [])


def _threads(selection: BlockSelection, is_text: list[bool]) -> Iterator[list[_Post]]:
    """For each kind of markup that names several people, the posts that they would be the authors of."""
    page, texts = selection.page, prefix_sums(is_text)
    by_markup = defaultdict(list)
    for index, markup in sorted(page.marks.authors.items()):
        regions = selection.regions[index]
        is_elsewhere = is_landmark(regions) or regions & (REGION["quote"] | REGION["hidden"])
        if not (is_elsewhere or is_text[index] or _CREDIT.match(page.blocks[index].text)):
            by_markup[markup].append(index)
    for authors in by_markup.values():
        if len({page.blocks[index].text for index in authors}) > 1:
            posts = _posts_of(page, authors, texts)
            with_text = [post for post in posts if texts[post.end] > texts[post.start]] or posts[:1]
            paths = {post.path for post in with_text}
            posts = [post for post in posts if post.path in paths or with_text[0] < post < with_text[-1]]
            if len(posts) > 1:
                yield posts


def _posts_of(page: GroupedBlocks, authors: list[int], texts: list[float]) -> list[_Post]:
    """A post is the largest group around its author that holds no other. If that has no text, it runs to the next."""
    bylines = [[authors[0]]]
    for previous, author in pairwise(authors):
        common = page.group_around(previous, author + 1)
        # An editor's name stands beside the author's, with the text outside of both or before both.
        is_same_post = texts[previous] == texts[common.end] and author - previous < _MAX_BYLINE_BLOCKS
        if is_same_post and len(bylines[-1]) == 1:
            bylines[-1].append(author)
        else:
            bylines.append([author])
    posts = []
    limits = [-1, *[index for byline in bylines for index in (byline[0], byline[-1])], len(page.blocks)]
    for number, byline in enumerate(bylines):
        before, after = limits[2 * number], limits[2 * number + 3]
        start, end, path = byline[0], byline[-1] + 1, page.contexts[byline[0]].path
        group = page.group_around(start, end)
        while before < group.start and group.end <= after and group.depth:
            start, end, path, group = group.start, group.end, group.path, group.parent
        posts.append(_Post(start, end if texts[end] > texts[start] else group.end, byline, path))
    return [post._replace(end=min(post.end, following.start)) for post, following in pairwise(posts)] + posts[-1:]


def _date_of(page: GroupedBlocks, post: _Post, author: int, opening: int) -> int:
    """The block with the post's date, or else the author's. A profile may have other dates, further from the text."""
    nearby = range(opening - 1, post.start - 1, -1) if author < opening else (author - 1, author + 1)
    for index in (author, *nearby):
        if index < post.end and page.sizes[index] <= MAX_VALUE_SIZE:
            text = page.blocks[index].text
            # A year in a heading is part of its subject.
            has_date = index in page.marks.dates or (
                _DATE.search(text) and (index == author or not page.is_heading[index])
            )
            if has_date and not _MEMBER_SINCE.search(text):
                return index
    return author
