"""The page in the system's Firefox, through Selenium: Playwright drives only a build of its own."""

import contextlib
import shutil

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By

from tests.programs import program
from tests.servers import wait_for

SAVE_TO_OWN_FOLDER = 2


@contextlib.contextmanager
def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox") or ""
    assert options.binary_location, "Firefox is not on PATH. On Debian: apt-get install firefox-esr"
    options.add_argument("--headless")
    options.accept_insecure_certs = True
    options.set_preference("browser.download.folderList", SAVE_TO_OWN_FOLDER)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield Window(driver)


class Window:
    def __init__(self, driver):
        self.driver = driver

    def find(self, xpath):
        """Waits for it, and in an open dialog looks nowhere else."""
        within = "//dialog[@open][last()]"
        anywhere = f"{within}{xpath} | /html[not({within})]{xpath}"
        return wait_for(lambda: self.driver.find_elements(By.XPATH, anywhere))[0]

    def control(self, name):
        return self.find(f'//*[self::button or self::a][.//text()="{name}"][not(@aria-disabled="true")]')

    def field(self, title):
        return self.find(f'//input[@aria-label="{title}" or parent::label[starts-with(., "{title}")]]')

    def click(self, *names):
        def attempt(name):
            with contextlib.suppress(StaleElementReferenceException):
                self.control(name).click()
                return True

        for name in names:
            wait_for(lambda name=name: attempt(name))

    def type(self, keys):
        webdriver.ActionChains(self.driver).send_keys(keys).perform()

    def shown_bag(self):
        self.control("Skip")
        return self.find("//h1").text
