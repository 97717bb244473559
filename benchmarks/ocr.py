"""Word F1 of OCR on 20 pages of a PDF, made into scans: 200 dpi, tilted and grainy, half JPEG and half CCITT.

    python -m benchmarks.ocr FILE.pdf

It needs tesseract, and pdftoppm and pdftotext from Poppler. The PDF's own text is the right answer.
"""

import io
import random
import re
import subprocess
import sys
import time
from collections import Counter

from PIL import Image

from daedra import Client, Settings

FIRST_PAGE, PAGES = 11, 20


def poppler(program, number, *arguments):
    pages = ["-f", str(number), "-l", str(number)]
    return subprocess.run([program, *pages, *arguments], capture_output=True, check=True).stdout


def scanned(path, number):
    image = Image.open(io.BytesIO(poppler("pdftoppm", number, "-r", "200", "-gray", path)))
    chance = random.Random(number)
    image = image.rotate(chance.uniform(-1, 1), Image.Resampling.BICUBIC, fillcolor=255)
    image = Image.blend(image, Image.frombytes("L", image.size, chance.randbytes(image.width * image.height)), 0.08)
    if number % 2:
        image = image.point(lambda shade: 255 if shade > 160 else 0).convert("1")
    file = io.BytesIO()
    image.save(file, "PDF", resolution=200)
    return file.getvalue()


def words(text):
    return Counter(re.findall(r"[^\W_]+", re.sub(r"-\n(?=[a-z])", "", text).lower()))


def main(path):
    client, scores, seconds = Client(Settings()), [], 0.0
    for number in range(FIRST_PAGE, FIRST_PAGE + PAGES):
        body, started = scanned(path, number), time.perf_counter()
        found = words(client.extract(body, timeout=120).content)
        seconds += time.perf_counter() - started
        right = words(poppler("pdftotext", number, path, "-").decode())
        scores.append(2 * (found & right).total() / (found.total() + right.total()))
    print(f"word F1 {sum(scores) / PAGES:.3f}, lowest {min(scores):.3f}; {seconds / PAGES:.1f} s a page")


if __name__ == "__main__":
    main(sys.argv[1])
